---
- name: Start the workload and the mirror
  hosts: control
  become: true
  gather_facts: false
  tasks:
    - name: Declare the workload
      ansible.builtin.command:
        cmd: kubectl --kubeconfig /etc/kubernetes/admin.conf apply --filename -
        stdin: "{{ lookup('ansible.builtin.file', playbook_dir ~ '/../remediate/files/workload.yaml') }}"
      changed_when: true

    - name: Copy the mirror
      ansible.builtin.copy: {src: mirror.py, dest: /opt/mirror.py, mode: "0644"}

    - name: Start the mirror
      ansible.builtin.command: systemd-run --unit mirror python3 /opt/mirror.py
      changed_when: true

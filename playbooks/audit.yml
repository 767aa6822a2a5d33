---
- name: Audit nodes
  hosts: "{{ lookup('nodeready.k8s._hosts', nodeready_hosts | default('all')) }}"
  gather_facts: false
  become: "{{ nodeready_become | default(true) | bool }}"
  # The report is written once, after every host has answered.
  strategy: ansible.builtin.linear
  tasks:
    # The role's own validation would cost a worker and a line of output for each host.
    - name: Check the variables # noqa: run-once[task]
      ansible.builtin.validate_argument_spec:
        argument_spec: "{{ (lookup('ansible.builtin.file', specs) | from_yaml).argument_specs.main.options }}"
      vars:
        specs: "{{ playbook_dir }}/../roles/audit/meta/argument_specs.yml"
      run_once: true

    - name: Audit and report
      ansible.builtin.import_role:
        name: nodeready.k8s.audit
        rolespec_validate: false

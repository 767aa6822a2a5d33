---
- name: Roll out the mirror
  ansible.builtin.import_playbook: nodeready.k8s.remediate
  vars:
    nodeready_hosts: workers
    nodeready_allow_disruption: restart

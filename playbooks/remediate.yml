---
- name: Repair nodes
  hosts: >-
    {{ lookup('nodeready.k8s._hosts', nodeready_hosts | default('all'),
              report=nodeready_from_report | default(none), cause=nodeready_cause | default(none)) }}
  gather_facts: false
  strategy: ansible.builtin.linear
  become: "{{ nodeready_become | default(true) | bool }}"
  roles:
    - nodeready.k8s.remediate

---
- name: Create the scenario's lab nodes
  hosts: localhost
  gather_facts: false
  vars:
    nodeready_lab_hosts: "{{ groups.all | map('extract', hostvars) | selectattr('lab_node', 'defined') }}"
    nodeready_lab_platforms: "{{ molecule_yml.platforms | default([], true) | selectattr('lab_node', 'defined') }}"
  tasks:
    - name: Start every host that has a lab_node
      nodeready.k8s._lab:
        state: present
        nodes: >-
          {{ nodeready_lab_platforms | items2dict(key_name='name', value_name='lab_node')
             | combine(dict(nodeready_lab_hosts | map(attribute='inventory_hostname')
                            | zip(nodeready_lab_hosts | map(attribute='lab_node')))) }}

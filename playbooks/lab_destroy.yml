---
- name: Destroy the scenario's lab nodes
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the nodes, their network and their images
      nodeready.k8s._lab:
        state: absent

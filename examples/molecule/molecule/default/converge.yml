---
- name: Build the node
  hosts: node
  become: true
  gather_facts: false
  roles:
    - k8s_node
    - nodeready.k8s.image_prepare

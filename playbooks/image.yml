---
- name: Prepare node images
  hosts: "{{ lookup('nodeready.k8s._hosts', nodeready_hosts | default('all')) }}"
  gather_facts: false
  become: "{{ nodeready_become | default(true) | bool }}"
  roles:
    - nodeready.k8s.image_prepare

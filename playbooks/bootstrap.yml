---
- name: Bootstrap a cluster with kubeadm
  hosts: "{{ lookup('nodeready.k8s._hosts', nodeready_hosts | default('all')) }}"
  become: "{{ nodeready_become | default(true) | bool }}"
  gather_facts: false
  roles:
    - nodeready.k8s.bootstrap

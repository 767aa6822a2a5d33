---
- name: Destroy the lab's nodes
  ansible.builtin.import_playbook: nodeready.k8s.lab_destroy

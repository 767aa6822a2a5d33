---
- name: Restart containerd
  ansible.builtin.systemd_service:
    name: containerd.service
    state: restarted

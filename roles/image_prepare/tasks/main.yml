---
- name: Refuse misspelt variables  # noqa: run-once[task]
  nodeready.k8s._variables:
    unused: {nodeready_source: "a source can only be read, and this role would change the host itself"}
  run_once: true

- name: Align the cgroup drivers and order the boot
  nodeready.k8s.node_prepare:
    root: "{{ nodeready_root }}"
    versions: "{{ nodeready_versions }}"
    runtime: "{{ nodeready_runtime }}"
    settings: "{{ nodeready_settings }}"
    nameservers: "{{ nodeready_nameservers }}"
    follow_dhcp: "{{ nodeready_follow_dhcp }}"
    driver: "{{ nodeready_cgroup_driver }}"
    boot_order: "{{ nodeready_boot_order }}"
    gate_timeout: "{{ nodeready_gate_timeout }}"
    after_write_files: "{{ nodeready_after_write_files }}"
    kubeadm_guard: "{{ nodeready_kubeadm_guard | default(omit) }}"
    kubeadm_guard_timeout: "{{ nodeready_kubeadm_guard_timeout }}"
    kubeadm_guard_folder: "{{ nodeready_kubeadm_guard_folder }}"
    kernel_prerequisites: "{{ nodeready_kernel_prerequisites }}"
    repair: "{{ nodeready_prepare_repairs }}"
  register: nodeready_prepared

# Not a handler: in image-builder's play, handlers would run after sysprep.
- name: Restart what runs with the old settings
  ansible.builtin.include_tasks: restart.yml
  when: nodeready_prepared.node.booted and nodeready_prepared.restart_required | length > 0

---
nodeready_root: /
nodeready_versions: {}
nodeready_runtime: auto
nodeready_settings: []
nodeready_nameservers: []
nodeready_follow_dhcp: false
nodeready_cgroup_driver: auto
nodeready_boot_order: true
nodeready_gate_timeout: 120
nodeready_after_write_files: false
nodeready_kubeadm_guard_timeout: 600
nodeready_kubeadm_guard_folder: /usr/local/sbin
nodeready_kernel_prerequisites: true
nodeready_prepare_repairs: [containerd.cri_disabled]
nodeready_runtime_timeout: 60

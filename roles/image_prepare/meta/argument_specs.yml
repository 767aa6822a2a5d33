---
argument_specs:
  main:
    short_description: Prepare a node image to boot and join the first time
    description:
      - Aligns the cgroup drivers, and makes whatever runs kubeadm wait until the runtime answers.
      - It restarts a running runtime when needed and never starts a stopped kubelet.
        On a node that runs pods it restarts nothing and refuses to change the driver.
      - Every variable may be a string, as image-builder passes them.
    author: The nodeready.k8s maintainers (@nodeready)
    options:
      nodeready_root:
        description: The node's root directory, such as a mounted disk.
        type: str
        default: /
      nodeready_versions:
        description: Versions to assume, as a mapping or as C(kubelet=1.34.3,containerd=2.1.9).
        type: dict
        default: {}
      nodeready_settings:
        description:
          - Your own settings, as a list of module calls, its JSON text, or the name of a file on the controller.
          - They are baked into the image.
        type: raw
        default: []
      nodeready_nameservers:
        description: The nameservers that the node should use, beside those that DHCP offered.
        type: list
        elements: str
        default: []
      nodeready_follow_dhcp:
        description: Whether a repair replaces a stray nameserver with what DHCP offered.
        type: bool
        default: false
      nodeready_runtime:
        description: The kubelet's runtime, such as C(containerd), for an image that has several enabled.
        type: str
        default: auto
      nodeready_cgroup_driver:
        description: The driver for the runtime and the kubelet. V(auto) is systemd.
        type: str
        choices: [auto, systemd, cgroupfs]
        default: auto
      nodeready_boot_order:
        description: Whether to install the readiness gate and its drop-ins.
        type: bool
        default: true
      nodeready_gate_timeout:
        description: Seconds for which the first boot waits for the runtime.
        type: int
        default: 120
      nodeready_after_write_files:
        description: Also start the runtime after cloud-init's C(write_files). See M(nodeready.k8s.boot_order).
        type: bool
        default: false
      nodeready_kubeadm_guard:
        description:
          - Install a C(kubeadm) on PATH that times out C(init) and C(join) under cloud-init and C(kubeadm.service),
            and reports why they failed. V(false) removes it; when not set, it is left as it is.
        type: bool
      nodeready_kubeadm_guard_timeout:
        description: Seconds that the guard allows, with its wait for the runtime.
        type: int
        default: 600
      nodeready_kubeadm_guard_folder:
        description: Where the guard's link goes. It must come before kubeadm's own folder on PATH.
        type: str
        default: /usr/local/sbin
      nodeready_kernel_prerequisites:
        description: Whether to make the kernel modules, IPv4 forwarding and bridge filtering last across boots.
        type: bool
        default: true
      nodeready_prepare_repairs:
        description: Ids or families of further findings to repair, as a list or separated by commas.
        type: list
        elements: str
        default: [containerd.cri_disabled]
      nodeready_runtime_timeout:
        description: Seconds to wait for the runtime after restarting it.
        type: int
        default: 60

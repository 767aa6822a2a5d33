---
- name: Limit the number of pods
  nodeready.k8s.kubelet_config:
    settings:
      maxPods: "{{ k8s_node_max_pods }}"

- name: Set containerd's limit on open files
  nodeready.k8s.systemd_dropin:
    unit: containerd.service
    name: 20-open-files
    settings:
      LimitNOFILE: "{{ k8s_node_open_files }}"
  notify: Restart containerd

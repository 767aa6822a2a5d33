---
- name: Limit the number of pods
  ansible.builtin.copy:
    dest: /etc/default/kubelet
    content: "KUBELET_EXTRA_ARGS=--max-pods={{ k8s_node_max_pods }}\n"
    mode: "0644"

- name: Set containerd's limit on open files
  nodeready.k8s.systemd_dropin:
    unit: containerd.service
    name: 20-open-files
    settings:
      LimitNOFILE: "{{ k8s_node_open_files }}"
  notify: Restart containerd

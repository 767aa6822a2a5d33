---
all:
  hosts:
    docker:
      nodeready_only: [cgroup.cgroupfs_under_systemd]
      lab_node:
        containerd: "1.6"
        docker: "20.10"
        kubernetes: "1.18"
        images: [pause, workload]
        files:
          /etc/docker/daemon.json: '{"bridge": "none", "iptables": false}'
          /usr/local/sbin/runc: |
            #!/bin/sh
            # dockershim gives each sandbox a negative OOM score, which a lab node may not set.
            for word; do
              [ -f "$word/config.json" ] && sed -i 's/"oomScoreAdj":-[0-9]*/"oomScoreAdj":0/' "$word/config.json"
            done
            exec /usr/sbin/runc "$@"
          /etc/systemd/system/kubelet.service.d/20-alone.conf: &alone "[Service]\nEnvironment=KUBELET_KUBECONFIG_ARGS=\n"
          /var/lib/kubelet/config.yaml: "{{ lab_kubelet_config }}cgroupDriver: cgroupfs\n"
    gpu:
      nodeready_only: [boot.started_before_ready]
      lab_node:
        containerd: "2.1"
        kubernetes: "1.34"
        images: [pause, workload]
        files:
          /etc/systemd/system/kubelet.service.d/20-alone.conf: *alone
          /var/lib/kubelet/config.yaml: "{{ lab_kubelet_config }}cgroupDriver: systemd\n"
          # Nothing orders it after the runtime, and the repair of that needs a reload.
          /etc/systemd/system/kubeadm.service: "[Service]\nExecStart=/usr/bin/kubeadm version\n[Install]\nWantedBy=multi-user.target\n"
    unjoined:
      nodeready_only: [cgroup]
      lab_node:
        containerd: "1.7"
        kubernetes: "1.34"
        files: {/etc/containerd/config.toml: "version = 2\n"}
  vars:
    nodeready_kubectl: /nonexistent/kubectl
    nodeready_health_period: 3
    nodeready_batch_size: 100%
    nodeready_canary: 0
    lab_kubelet_config: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      staticPodPath: /etc/kubernetes/manifests
      authentication: {webhook: {enabled: false}}
      authorization: {mode: AlwaysAllow}
      failSwapOn: false
      imageGCHighThresholdPercent: 100
      evictionHard: {nodefs.available: 0%}

# A node image of kind. It is a container, so the kernel's modules and forwarding are its host's.

kind-image:
  stock: image
  layout: kind
  layers: &layers [os, kubelet, containerd]
  packages: &packages {containerd: 2.1.4, kubelet: 1.34.0, kubeadm: 1.34.0}
  files: &image
    /kind/version: v1.34.0
    /etc/machine-id: "5f0e6d1c9b7a4c3e8d2f1a0b9c8d7e6f\n"
    /etc/fstab: "# UNCONFIGURED\n"
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null
    /etc/sysctl.d/10-network-security.conf: "net.ipv4.conf.all.rp_filter=1\n"
    /opt/cni/bin/bridge: null
    /opt/cni/bin/ptp: {program: true}
    /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--runtime-cgroups=/system.slice/containerd.service\n"
    /etc/containerd/cri-base.json: '{"ociVersion": "1.2.0", "process": {"cwd": "/"}, "linux": {}}'
    /etc/containerd/config.toml: |
      version = 2
      [proxy_plugins."fuse-overlayfs"]
        type = "snapshot"
        address = "/run/containerd-fuse-overlayfs.sock"
      [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "registry.k8s.io/pause:3.10"
        # containerd has no such key, and every node of kind has it.
        tolerate_missing_hugepages_controller = true
        restrict_oom_score_adj = false
      [plugins."io.containerd.grpc.v1.cri".containerd]
        discard_unpacked_layers = true
        snapshotter = "overlayfs"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        base_runtime_spec = "/etc/containerd/cri-base.json"
        options = {SystemdCgroup = true}
    /etc/systemd/system/kubelet.slice: "[Unit]\nBefore=slices.target\n"
    /usr/lib/systemd/system/kubelet.service: |
      [Unit]
      ConditionPathExists=/var/lib/kubelet/config.yaml
      [Service]
      ExecStart=/usr/bin/kubelet
      Restart=always
      StartLimitInterval=0
      Slice=kubelet.slice
      KillMode=process
      [Install]
      WantedBy=multi-user.target

kind-worker:
  stock: node
  layout: kind
  layers: &joined-layers [os, kubelet, joined, containerd]
  packages: *packages
  drivers: {runtime: systemd, kubelet: systemd}
  files: &joined
    <<: *image
    /etc/cni/net.d/10-flannel.conflist: null
    /etc/cni/net.d/10-kindnet.conflist: |
      {"cniVersion": "0.3.1", "name": "kindnet", "plugins": [
        {"type": "ptp", "ipMasq": false, "ipam": {"type": "host-local", "ranges": [[{"subnet": "10.244.1.0/24"}]]}},
        {"type": "portmap", "capabilities": {"portMappings": true}}]}
    /var/lib/kubelet/config.yaml: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      cgroupDriver: systemd
      cgroupRoot: /kubelet
      failSwapOn: false
      imageGCHighThresholdPercent: 100
      evictionHard: {imagefs.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%}

kind-without-its-runtime-spec:
  layers: *joined-layers
  packages: *packages
  files: {<<: *joined, /etc/containerd/cri-base.json: null}
  finding: {severity: error, names: [cri-base.json]}

kind-without-its-network-plugin:
  layers: *joined-layers
  packages: *packages
  files: {<<: *joined, /opt/cni/bin/ptp: null}
  finding: {severity: error, names: [ptp]}

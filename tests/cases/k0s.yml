# k0s as `k0s install` leaves it. Both its kubelet and its containerd use cgroupfs unless they are told otherwise.

k0s-image:
  stock: image
  layout: k0s
  layers: [os]
  files: &installed
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null
    /usr/sbin/iptables: null
    /usr/local/bin/k0s: {program: "\0v1.33.4+k0s.0\0v1.7.28\0"}
    /etc/systemd/system/multi-user.target.wants/k0sworker.service: {link: /etc/systemd/system/k0sworker.service}
    /etc/systemd/system/k0sworker.service: |
      [Unit]
      ConditionFileIsExecutable=/usr/local/bin/k0s
      After=network-online.target
      Wants=network-online.target
      [Service]
      StartLimitInterval=5
      StartLimitBurst=10
      ExecStart=/usr/local/bin/k0s worker --token-file=/etc/k0s/token --kubelet-extra-args=--max-pods=200\x20--v=2
      Delegate=yes
      KillMode=process
      Restart=always
      [Install]
      WantedBy=multi-user.target

k0s-worker:
  stock: node
  layout: k0s
  layers: [os]
  drivers: {runtime: cgroupfs, kubelet: cgroupfs}
  files: &joined
    <<: *installed
    /etc/k0s/token: CANARYtoken
    /etc/k0s/containerd.toml: |
      # k0s_managed=true
      version = 2
      imports = ["/run/k0s/containerd-cri.toml"]
    /var/lib/k0s/kubelet.conf: |
      apiVersion: v1
      kind: Config
      current-context: node
      clusters: [{name: c, cluster: {server: "https://api.cluster.example:6443"}}]
      users: [{name: u, user: {token: CANARYkubeconfig}}]
      contexts: [{name: node, context: {cluster: c, user: u}}]
    /var/lib/k0s/worker-profile.yaml: |
      name: default
      data:
        kubeletConfiguration: >-
          {"kind": "KubeletConfiguration", "apiVersion": "kubelet.config.k8s.io/v1beta1", "syncFrequency": "0s",
          "clusterDNS": ["10.96.0.10"], "clusterDomain": "cluster.local", "failSwapOn": false, "eventRecordQPS": 0,
          "kubeReservedCgroup": "system.slice", "kubeletCgroups": "/system.slice/containerd.service",
          "rotateCertificates": true, "serverTLSBootstrap": true, "memorySwap": {}, "logging": {"flushFrequency": 0}}

k0s-drop-in-switches-only-the-runtime:
  layers: [os]
  files:
    <<: *joined
    /etc/k0s/containerd.d/cgroups.toml: |
      version = 2
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
      SystemdCgroup = true
  finding: {severity: error, names: [cgroup.driver_mismatch]}

k0s-drop-in-for-containerd-1-after-an-upgrade:
  layers: [os]
  files:
    <<: *joined
    /usr/local/bin/k0s: {program: "\0v1.36.1+k0s.0\0"}
    /etc/k0s/containerd.d/registry.toml: |
      [plugins."io.containerd.grpc.v1.cri".registry]
      config_path = "/etc/containerd/certs.d"
  finding: {severity: error, names: [preflight check refuses]}

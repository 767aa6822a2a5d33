# The snap starts as soon as it is installed, so there is no image that has not joined.

microk8s-node:
  stock: node
  layout: microk8s
  layers: [os]
  drivers: {runtime: cgroupfs, kubelet: cgroupfs}
  files: &node
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null
    /usr/bin/snap: {program: true}
    /snap/microk8s/current: {link: "8355"}
    /var/snap/microk8s/current: {link: "8355"}
    /snap/microk8s/8355/meta/snap.yaml: "name: microk8s\nversion: v1.33.4\n"
    /etc/systemd/system/multi-user.target.wants/snap.microk8s.daemon-containerd.service: {link: ../snap.microk8s.daemon-containerd.service}
    /etc/systemd/system/multi-user.target.wants/snap.microk8s.daemon-kubelite.service: {link: ../snap.microk8s.daemon-kubelite.service}
    /etc/systemd/system/snap.microk8s.daemon-containerd.service: |
      [Unit]
      Wants=network.target
      After=network.target snapd.apparmor.service
      X-Snappy=yes
      [Service]
      EnvironmentFile=-/etc/environment
      ExecStart=/usr/bin/snap run microk8s.daemon-containerd
      WorkingDirectory=/var/snap/microk8s/8355
      Restart=always
      Type=notify
      KillMode=process
    /etc/systemd/system/snap.microk8s.daemon-kubelite.service: |
      [Unit]
      Wants=network.target
      After=network.target snap.microk8s.daemon-containerd.service
      X-Snappy=yes
      [Service]
      EnvironmentFile=-/etc/environment
      ExecStart=/usr/bin/snap run microk8s.daemon-kubelite
      WorkingDirectory=/var/snap/microk8s/8355
      Restart=on-failure
    /var/snap/microk8s/8355/credentials/kubelet.config: |
      apiVersion: v1
      kind: Config
      current-context: microk8s
      clusters: [{name: c, cluster: {server: "https://127.0.0.1:16443"}}]
      users: [{name: kubelet, user: {token: CANARYkubeconfig}}]
      contexts: [{name: microk8s, context: {cluster: c, user: kubelet}}]
    /var/snap/microk8s/8355/args/kubelet: |
      --kubeconfig=${SNAP_DATA}/credentials/kubelet.config
      --cert-dir=${SNAP_DATA}/certs
      --root-dir=${SNAP_COMMON}/var/lib/kubelet
      --fail-swap-on=false
      --eviction-hard="memory.available<100Mi,nodefs.available<1Gi"
      --container-runtime-endpoint=${SNAP_COMMON}/run/containerd.sock
      --containerd=${SNAP_COMMON}/run/containerd.sock
      --node-labels="microk8s.io/cluster=true,node.kubernetes.io/microk8s-controlplane=microk8s-controlplane"
      --cluster-dns=10.152.183.10
    /var/snap/microk8s/8355/args/containerd: |
      --config ${SNAP_DATA}/args/containerd.toml
      --root ${SNAP_COMMON}/var/lib/containerd
      --state ${SNAP_COMMON}/run/containerd
      --address ${SNAP_COMMON}/run/containerd.sock
    /var/snap/microk8s/8355/args/containerd-template.toml: |
      version = 2
      oom_score = 0
      [cgroup]
        path = ""
      [plugins."io.containerd.grpc.v1.cri"]
        stream_server_port = "0"
        stats_collect_period = 10
        enable_tls_streaming = false
      [plugins."io.containerd.grpc.v1.cri".containerd]
        snapshotter = "${SNAPSHOTTER}"
        no_pivot = false
        default_runtime_name = "${RUNTIME}"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "${RUNTIME_TYPE}"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia-container-runtime]
        runtime_type = "${RUNTIME_TYPE}"
        options = {BinaryName = "nvidia-container-runtime"}
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.kata]
        runtime_type = "io.containerd.kata.v2"
        options = {BinaryName = "kata-runtime"}
      [plugins."io.containerd.grpc.v1.cri".cni]
        bin_dir = "${SNAP_DATA}/opt/cni/bin"
        conf_dir = "${SNAP_DATA}/args/cni-network"
      [plugins."io.containerd.grpc.v1.cri".registry]
        config_path = "${SNAP_DATA}/args/certs.d"

microk8s-kubelet-alone-on-systemd:
  layers: [os]
  files:
    <<: *node
    /var/snap/microk8s/8355/args/kubelet: |
      --kubeconfig=${SNAP_DATA}/credentials/kubelet.config
      --cgroup-driver=systemd
  finding: {severity: error, names: [cgroup.driver_mismatch]}
  repair: {keep: ["${SNAPSHOTTER}"]}

microk8s-template-does-not-parse:
  layers: [os]
  files: {<<: *node, /var/snap/microk8s/8355/args/containerd-template.toml: "version = 2\n[plugins\n"}
  finding: {severity: error, names: [containerd-template.toml]}

# Container-Optimized OS, and the node that cluster/gce/gci in kubernetes/kubernetes makes of it at every boot.

gke-image:
  stock: image
  layout: gke
  layers: &layers [os, containerd, cloud-init]
  packages: &packages {containerd: 1.7.27, cloud-init: 24.4}
  files: &image
    /etc/os-release: "ID=cos\nVERSION_ID=117\n"
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null

gke-node:
  stock: node
  layout: gke
  layers: *layers
  packages: *packages
  drivers: {runtime: systemd, kubelet: systemd}
  files: &joined
    <<: *image
    /home/kubernetes/kube-env: "KUBELET_KEY: CANARYkey\n"
    /home/kubernetes/bin/configure-helper.sh: {program: true}
    /home/kubernetes/bin/kubelet: {program: "\0v1.33.5-gke.1080000\0"}
    /home/kubernetes/bin/gke-exec-auth-plugin: {program: true}
    /home/kubernetes/bin/host-local: {program: true}
    /home/kubernetes/bin/loopback: {program: true}
    /home/kubernetes/bin/ptp: {program: true}
    /etc/cni/net.d/10-containerd-net.conflist: |
      {"name": "k8s-pod-network", "cniVersion": "0.3.1", "plugins": [
        {"type": "ptp", "mtu": 1460, "ipam": {"type": "host-local", "subnet": "10.8.1.0/24"}}]}
    /etc/containerd/config.toml: |
      version = 2
      required_plugins = ["io.containerd.grpc.v1.cri"]
      disabled_plugins = ["io.containerd.internal.v1.restart"]
      oom_score = -999
      [plugins."io.containerd.grpc.v1.cri".cni]
        bin_dir = "/home/kubernetes/bin"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        options = {SystemdCgroup = true}
      [plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]
        endpoint = ["https://mirror.example"]
    /etc/systemd/system/kubernetes.target: "[Install]\nWantedBy=multi-user.target\n"
    /etc/systemd/system/multi-user.target.wants/kubernetes.target: {link: ../kubernetes.target}
    /etc/systemd/system/kubernetes.target.wants/kube-node-configuration.service: {link: ../kube-node-configuration.service}
    /etc/systemd/system/kube-node-configuration.service: |
      [Service]
      Type=oneshot
      RemainAfterExit=yes
      ExecStart=/home/kubernetes/bin/configure-helper.sh
    # Neither enabled nor ordered after containerd: the script starts one after the other.
    /etc/systemd/system/kubelet.service: |
      [Unit]
      Requires=network-online.target
      After=network-online.target
      [Service]
      Restart=always
      EnvironmentFile=/etc/default/kubelet
      ExecStart=/home/kubernetes/bin/kubelet $KUBELET_OPTS
      [Install]
      WantedBy=multi-user.target
    /etc/default/kubelet: >
      KUBELET_OPTS="--v=2 --cloud-provider=external --kubeconfig=/var/lib/kubelet/kubeconfig
      --node-labels=cloud.google.com/gke-nodepool=web --config /home/kubernetes/kubelet-config.yaml
      --container-runtime-endpoint=unix:///run/containerd/containerd.sock --cgroup-driver=systemd"
    /home/kubernetes/kubelet-config.yaml: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      cgroupRoot: /
      kernelMemcgNotification: true
      staticPodPath: /etc/kubernetes/manifests
    /var/lib/kubelet/kubeconfig: |
      apiVersion: v1
      kind: Config
      current-context: node
      clusters: [{name: local, cluster: {server: "https://api.cluster.example"}}]
      contexts: [{name: node, context: {cluster: local, user: kubelet}}]
      users:
        - name: kubelet
          user:
            exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: /home/kubernetes/bin/gke-exec-auth-plugin}

gke-runtime-changed-by-hand:
  layers: *layers
  packages: *packages
  files: {<<: *joined, /etc/containerd/config.toml: "version = 2\n"}
  finding: {severity: error, names: [cgroup.driver_mismatch]}
  refuse: [/etc/containerd/config.toml, /etc/default/kubelet]

gke-kubelet-masked:
  layers: *layers
  packages: *packages
  files: {<<: *joined, /etc/systemd/system/kubelet.service: {link: /dev/null}}
  finding: {severity: error, names: [masked]}

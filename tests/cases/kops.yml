# A node as nodeup leaves it. kOps has no image of its own.

kops-node:
  stock: node
  layout: kops
  layers: &layers [os, containerd, cloud-init]
  packages: &packages {containerd: 1.7.28, cloud-init: 24.4}
  drivers: {runtime: systemd, kubelet: systemd}
  files: &node
    /opt/kops/conf/kube_env.yaml: "ClusterName: cluster.example\n"
    /opt/kops/bin/nodeup: {program: true}
    /usr/local/bin/kubelet: {program: "\0v1.33.5\0"}
    /opt/cni/bin/cilium-cni: {program: true}
    /opt/cni/bin/loopback: {program: true}
    /etc/cni/net.d/05-cilium.conflist: '{"cniVersion": "0.3.1", "name": "cilium", "plugins": [{"type": "cilium-cni"}]}'
    /etc/environment: ""
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null
    /etc/sysctl.d/99-k8s-general.conf: "net.ipv4.ip_forward=1\nvm.overcommit_memory = 1\nkernel.panic = 10\nkernel.panic_on_oops = 1\n"
    /etc/sysconfig/kops-configuration: "AWS_SECRET_ACCESS_KEY=CANARYkey\n"
    /usr/lib/systemd/system/kops-configuration.service: |
      [Service]
      Type=oneshot
      EnvironmentFile=/etc/sysconfig/kops-configuration
      ExecStart=/opt/kops/bin/nodeup --conf=/opt/kops/conf/kube_env.yaml
    /etc/systemd/system/multi-user.target.wants/kops-configuration.service: {link: /lib/systemd/system/kops-configuration.service}
    /etc/systemd/system/multi-user.target.wants/kubelet.service: {link: /lib/systemd/system/kubelet.service}
    /etc/sysconfig/containerd: "CONTAINERD_OPTS=--log-level=info\n"
    /usr/lib/systemd/system/containerd.service: |
      [Service]
      EnvironmentFile=/etc/sysconfig/containerd
      EnvironmentFile=/etc/environment
      ExecStart=/usr/bin/containerd -c /etc/containerd/config.toml "$CONTAINERD_OPTS"
      Type=notify
      Delegate=yes
      KillMode=process
      Restart=always
      OOMScoreAdjust=-999
    # systemd takes the quotes off first, and still splits the variable into words.
    /usr/lib/systemd/system/kubelet.service: |
      [Unit]
      After=containerd.service
      [Service]
      EnvironmentFile=/etc/sysconfig/kubelet
      ExecStart=/usr/local/bin/kubelet "$DAEMON_ARGS"
      Restart=always
      StartLimitInterval=0
      KillMode=process
      User=root
    /etc/sysconfig/kubelet: |
      DAEMON_ARGS="--cloud-provider=external --kubeconfig=/var/lib/kubelet/kubeconfig --register-schedulable=true --config=/var/lib/kubelet/kubelet.conf"
      HOME="/root"
    /var/lib/kubelet/kubelet.conf: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      authentication: {anonymous: {}, webhook: {cacheTTL: 0s, enabled: true}}
      cgroupDriver: systemd
      cgroupRoot: /
      containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
      cpuManagerReconcilePeriod: 0s
      kind: KubeletConfiguration
      logging: {flushFrequency: 0, options: {json: {infoBufferSize: "0"}}, verbosity: 0}
      nodeStatusUpdateFrequency: 0s
      protectKernelDefaults: true
      shutdownGracePeriod: 30s
      shutdownGracePeriodCriticalPods: 10s
      syncFrequency: 0s
    /var/lib/kubelet/kubeconfig: |
      apiVersion: v1
      kind: Config
      current-context: node
      clusters: [{name: local, cluster: {server: "https://api.cluster.example"}}]
      users: [{name: kubelet, user: {token: CANARYkubeconfig}}]
      contexts: [{name: node, context: {cluster: local, user: kubelet}}]

kops-flag-that-the-release-dropped:
  layers: *layers
  packages: *packages
  files:
    <<: *node
    /etc/sysconfig/kubelet: |
      DAEMON_ARGS="--kubeconfig=/var/lib/kubelet/kubeconfig --network-plugin=cni --config=/var/lib/kubelet/kubelet.conf"
  finding: {severity: error, names: [--network-plugin]}

kops-runtime-on-cgroupfs:
  layers: *layers
  packages: *packages
  files: {<<: *node, /etc/containerd/config.toml: "version = 2\n"}
  finding: {severity: error, names: [cgroup.driver_mismatch]}
  repair: {}

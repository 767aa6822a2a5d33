# RKE2 from its tarball, which brings the units of both roles and enables neither.

rke2-image:
  stock: image
  layout: rke2
  layers: [os]
  files: &installed
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null
    /usr/local/bin/rke2: {program: "\0v1.30.9+rke2r1\0"}
    /usr/local/lib/systemd/system/rke2-server.service: |
      [Install]
      WantedBy=multi-user.target
      [Service]
      Type=notify
      EnvironmentFile=-/etc/default/%N
      KillMode=process
      Delegate=yes
      Restart=always
      ExecStart=/usr/local/bin/rke2 server
    /usr/local/lib/systemd/system/rke2-agent.service: |
      [Install]
      WantedBy=multi-user.target
      [Service]
      Type=notify
      EnvironmentFile=-/etc/default/%N
      KillMode=process
      Delegate=yes
      Restart=always
      ExecCondition=/bin/sh -c 'if systemctl is-active --quiet rke2-server.service; then exit 1; fi'
      ExecStartPre=-/sbin/modprobe br_netfilter
      ExecStart=/usr/local/bin/rke2 agent
      ExecStopPost=-/bin/sh -c "systemd-cgls /system.slice/%n | awk '{print $1}' | xargs -r kill"

rke2-agent:
  stock: node
  layout: rke2
  layers: [os]
  drivers: {runtime: systemd, kubelet: systemd}
  files: &started
    <<: *installed
    /etc/systemd/system/multi-user.target.wants/rke2-agent.service: {link: /usr/local/lib/systemd/system/rke2-agent.service}
    /etc/rancher/rke2/config.yaml: "server: https://api.cluster.example:9345\ntoken: CANARYtoken\n"
    /var/lib/rancher/rke2/agent/kubelet.kubeconfig: |
      apiVersion: v1
      kind: Config
      current-context: Default
      clusters: [{name: local, cluster: {server: "https://127.0.0.1:6443"}}]
      users: [{name: user, user: {token: CANARYkubeconfig}}]
      contexts: [{name: Default, context: {cluster: local, user: user}}]
    /var/lib/rancher/rke2/agent/etc/containerd/config.toml: |
      version = 2
      [plugins."io.containerd.internal.v1.opt"]
        path = "/var/lib/rancher/rke2/agent/containerd"
      [plugins."io.containerd.grpc.v1.cri"]
        stream_server_port = "10010"
        enable_selinux = false
        sandbox_image = "index.docker.io/rancher/mirrored-pause:3.6"
      [plugins."io.containerd.grpc.v1.cri".containerd]
        snapshotter = "overlayfs"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
        SystemdCgroup = true
      [plugins."io.containerd.grpc.v1.cri".registry]
        config_path = "/var/lib/rancher/rke2/agent/etc/containerd/certs.d"

rke2-cis-agent-without-its-kernel-parameters:
  layers: [os]
  files:
    <<: *started
    /etc/rancher/rke2/config.yaml.d/20-hardening.yaml: "profile: cis\n"
  finding: {severity: error, names: [vm.overcommit_memory]}

rke2-profile-of-an-old-release:
  layers: [os]
  files:
    <<: *started
    /etc/rancher/rke2/config.yaml.d/20-hardening.yaml: "profile: cis-1.6\n"
  finding: {severity: error, names: [its release takes]}

rke2-template-for-a-later-release:
  layers: [os]
  files:
    <<: *started
    /var/lib/rancher/rke2/agent/etc/containerd/config-v3.toml.tmpl: '{{ template "base" . }}'
  finding: {severity: warning, names: [provisioner.stale_template]}

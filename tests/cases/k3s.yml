# k3s as its install script leaves it. It loads its own modules and sets its own kernel parameters.

k3s-image:
  stock: image
  layout: k3s
  layers: [os]
  files: &installed
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: null
    /usr/sbin/iptables: null
    /usr/local/bin/k3s: {program: "\0v1.33.5+k3s1\0v1.1.2\0"}
    /etc/systemd/system/k3s.service: |
      [Unit]
      Wants=network-online.target
      After=network-online.target
      [Install]
      WantedBy=multi-user.target
      [Service]
      Type=notify
      EnvironmentFile=-/etc/default/%N
      EnvironmentFile=-/etc/systemd/system/k3s.service.env
      KillMode=process
      Delegate=yes
      TimeoutStartSec=0
      Restart=always
      ExecStartPre=/bin/sh -xc '! /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service 2>/dev/null'
      ExecStartPre=-/sbin/modprobe br_netfilter
      ExecStart=/usr/local/bin/k3s \
          server \
      	'--disable' \
      	'traefik' \

    /etc/systemd/system/k3s.service.env: ""
    /etc/systemd/system/multi-user.target.wants/k3s.service: {link: /etc/systemd/system/k3s.service}

k3s-server:
  stock: node
  layout: k3s
  layers: [os]
  drivers: {runtime: systemd, kubelet: systemd}
  files: &started
    <<: *installed
    /etc/rancher/k3s/config.yaml: "token: CANARYtoken\nnode-label: [pool=web]\n"
    /etc/rancher/node/password: CANARYpassword
    /var/lib/rancher/k3s/agent/etc/cni/net.d/10-flannel.conflist: '{"name": "cbr0", "plugins": [{"type": "flannel"}]}'
    /var/lib/rancher/k3s/agent/kubelet.kubeconfig: |
      apiVersion: v1
      kind: Config
      current-context: Default
      clusters: [{name: local, cluster: {server: "https://127.0.0.1:6443"}}]
      users: [{name: user, user: {token: CANARYkubeconfig}}]
      contexts: [{name: Default, context: {cluster: local, user: user}}]
    /var/lib/rancher/k3s/agent/client-ca.crt: ""
    /var/lib/rancher/k3s/agent/etc/kubelet.conf.d/00-k3s-defaults.conf: |
      address: 0.0.0.0
      allowedUnsafeSysctls: [net.ipv4.ip_forward, net.ipv6.conf.all.forwarding]
      apiVersion: kubelet.config.k8s.io/v1beta1
      authentication:
        anonymous: {enabled: false}
        webhook: {cacheTTL: 2m0s, enabled: true}
        x509: {clientCAFile: /var/lib/rancher/k3s/agent/client-ca.crt}
      cgroupDriver: systemd
      clusterDNS: [10.43.0.10]
      clusterDomain: cluster.local
      containerRuntimeEndpoint: unix:///run/k3s/containerd/containerd.sock
      crashLoopBackOff: {}
      evictionHard: {imagefs.available: 5%, nodefs.available: 5%}
      evictionMinimumReclaim: {imagefs.available: 10%, nodefs.available: 10%}
      failSwapOn: false
      imageMaximumGCAge: 0s
      kind: KubeletConfiguration
      logging: {flushFrequency: 5s, format: text, verbosity: 0}
      memorySwap: {}
      resolvConf: /etc/resolv.conf
      serializeImagePulls: false
      shutdownGracePeriod: 0s
      staticPodPath: /var/lib/rancher/k3s/agent/pod-manifests
    /var/lib/rancher/k3s/agent/etc/containerd/config.toml: |
      version = 3
      root = "/var/lib/rancher/k3s/agent/containerd"
      state = "/run/k3s/containerd"
      [grpc]
        address = "/run/k3s/containerd/containerd.sock"
      [plugins.'io.containerd.internal.v1.opt']
        path = "/var/lib/rancher/k3s/agent/containerd"
      [plugins.'io.containerd.grpc.v1.cri']
        stream_server_address = "127.0.0.1"
        stream_server_port = "10010"
      [plugins.'io.containerd.cri.v1.runtime']
        enable_selinux = false
        enable_unprivileged_ports = true
        device_ownership_from_security_context = false
      [plugins.'io.containerd.cri.v1.images']
        snapshotter = "overlayfs"
        disable_snapshot_annotations = true
      [plugins.'io.containerd.cri.v1.images'.pinned_images]
        sandbox = "rancher/mirrored-pause:3.6"
      [plugins.'io.containerd.cri.v1.runtime'.cni]
        bin_dirs = ["/var/lib/rancher/k3s/data/cni"]
        conf_dir = "/var/lib/rancher/k3s/agent/etc/cni/net.d"
      [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
      [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
        SystemdCgroup = true
      [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runhcs-wcow-process]
        runtime_type = "io.containerd.runhcs.v1"
      [plugins.'io.containerd.cri.v1.images'.registry]
        config_path = "/var/lib/rancher/k3s/agent/etc/containerd/certs.d"

k3s-server-address-without-https:
  layers: [os]
  files:
    <<: *started
    /etc/rancher/k3s/config.yaml.d/10-join.yml: "server: api.cluster.example:6443\n"
  finding: {severity: error, names: [must begin with https]}

k3s-registry-endpoint-is-not-a-list:
  layers: [os]
  files:
    <<: *started
    /etc/rancher/k3s/registries.yaml: |
      mirrors:
        docker.io:
          endpoint: https://mirror.example
      configs:
        mirror.example:
          auth: {username: node, password: CANARYregistry}
  finding: {severity: error, names: [endpoint must be a list]}

k3s-template-repeats-a-built-in-table:
  layers: [os]
  files:
    <<: *started
    /var/lib/rancher/k3s/agent/etc/containerd/config-v3.toml.tmpl: |
      {{ template "base" . }}
      [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
        BinaryName = "crun"
  finding: {severity: error, names: [provisioner.broken_template]}

# The image of Azure/AgentBaker. It caches several kubelets, and the first boot puts one of them in place.

aks-image:
  stock: image
  layout: aks
  layers: &layers [os, containerd, cloud-init]
  packages: {containerd: 1.7.27, cloud-init: 24.4}
  files: &image
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/60-kubernetes.conf: "net.ipv4.ip_forward = 1\nnet.bridge.bridge-nf-call-iptables = 1\n"
    /etc/sysctl.d/60-CIS.conf: "vm.overcommit_memory = 1\nkernel.panic = 10\nkernel.panic_on_oops = 1\n"
    /etc/modprobe.d/CIS.conf: "install sctp /bin/true\nblacklist cramfs\n"
    /usr/bin/bash: {program: true}
    /usr/bin/mount: {program: true}
    /opt/azure/containers/provision.sh: {program: true}
    /opt/azure/containers/kubelet.sh: {program: true}
    /opt/bin/kubelet-1.33.5: {program: true}
    /etc/containerd/config.toml: null
    /etc/systemd/system/multi-user.target.wants/containerd.service: null
    /etc/systemd/system/containerd.service.d/exec_start.conf: "[Service]\nExecStartPost=/sbin/iptables -P FORWARD ACCEPT\n"
    /etc/systemd/system/containerd.service: |
      [Unit]
      After=network.target
      [Service]
      ExecStartPre=/sbin/modprobe overlay
      ExecStart=/usr/bin/containerd
      Delegate=yes
      KillMode=process
      Restart=always
      OOMScoreAdjust=-999
      [Install]
      WantedBy=multi-user.target
    /etc/systemd/system/kubelet.service: |
      [Unit]
      ConditionPathExists=/opt/bin/kubelet
      Wants=network-online.target containerd.service
      After=network-online.target containerd.service
      [Service]
      Restart=always
      EnvironmentFile=/etc/default/kubelet
      ExecStartPre=/bin/bash /opt/azure/containers/kubelet.sh
      ExecStartPre=/bin/mount --make-shared /var/lib/kubelet
      ExecStartPre=-/sbin/ebtables -t nat --list
      ExecStart=/opt/bin/kubelet --enable-server --node-labels="${KUBELET_NODE_LABELS}" --v=2 \
              $KUBELET_TLS_BOOTSTRAP_FLAGS $KUBELET_CONTAINERD_FLAGS $KUBELET_CGROUP_FLAGS $KUBELET_FLAGS
      [Install]
      WantedBy=multi-user.target

aks-node:
  stock: node
  layout: aks
  layers: *layers
  packages: &packages {containerd: 1.7.27, cloud-init: 24.4}
  drivers: {runtime: systemd, kubelet: systemd}
  files: &joined
    <<: *image
    /opt/azure/containers/provision.complete: ""
    /var/log/azure/aks/provision.json: '{ "ExitCode": "0", "Output": "" }'
    /opt/bin/kubelet: {program: "\0v1.33.5\0"}
    /opt/cni/bin/azure-vnet: {program: true}
    /opt/cni/bin/loopback: {program: true}
    /opt/cni/bin/portmap: {program: true}
    # The plugin asks a service for addresses, so there is no program named azure-cns.
    /etc/cni/net.d/15-azure-swift-overlay.conflist: |
      {"cniVersion": "0.3.0", "name": "azure", "plugins": [
        {"type": "azure-vnet", "mode": "transparent", "ipam": {"type": "azure-cns", "mode": "overlay"}},
        {"type": "portmap", "capabilities": {"portMappings": true}, "snat": true}]}
    /etc/modules-load.d/br_netfilter.conf: br_netfilter
    /etc/systemd/system/multi-user.target.wants/containerd.service: {link: ../containerd.service}
    /etc/systemd/system/multi-user.target.wants/kubelet.service: {link: ../kubelet.service}
    /etc/containerd/config.toml: |
      version = 2
      oom_score = -999
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        options = {BinaryName = "/usr/sbin/runc", SystemdCgroup = true}
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.untrusted]
        runtime_type = "io.containerd.runc.v2"
        options = {BinaryName = "/usr/sbin/runc"}
      [plugins."io.containerd.grpc.v1.cri".registry]
        config_path = "/etc/containerd/certs.d"
      [plugins."io.containerd.grpc.v1.cri".registry.headers]
        X-Meta-Source-Client = ["azure/aks"]
    /etc/default/kubelet: |
      KUBELET_FLAGS=--cloud-provider=external --cluster-dns=10.0.0.10 --max-pods=250 --protect-kernel-defaults=true --rotate-certificates=true
      KUBELET_NODE_LABELS=agentpool=web,kubernetes.azure.com/mode=user
    /etc/systemd/system/kubelet.service.d/10-cgroupv2.conf: |
      [Service]
      Environment="KUBELET_CGROUP_FLAGS=--cgroup-driver=systemd"
    /etc/systemd/system/kubelet.service.d/10-containerd-base-flag.conf: |
      [Service]
      Environment="KUBELET_CONTAINERD_FLAGS=--container-runtime-endpoint=unix:///run/containerd/containerd.sock"
    /etc/systemd/system/kubelet.service.d/10-tlsbootstrap.conf: |
      [Service]
      Environment="KUBELET_TLS_BOOTSTRAP_FLAGS=--kubeconfig /var/lib/kubelet/kubeconfig"
    /var/lib/kubelet/kubeconfig: |
      apiVersion: v1
      kind: Config
      current-context: node
      clusters: [{name: c, cluster: {server: "https://api.cluster.example"}}]
      users: [{name: u, user: {token: CANARYkubeconfig}}]
      contexts: [{name: node, context: {cluster: c, user: u}}]

aks-node-without-its-kubelet:
  layers: *layers
  packages: *packages
  files: {<<: *joined, /opt/bin/kubelet: null}
  finding: {severity: error, names: [/opt/bin/kubelet]}

aks-first-boot-failed:
  layers: *layers
  packages: *packages
  files:
    <<: *image
    /opt/azure/containers/provision.complete: ""
    /var/log/azure/aks/provision.json: '{ "ExitCode": "50", "Output": "+ TLS_BOOTSTRAP_TOKEN=CANARYtoken" }'
  finding: {severity: error, names: [provisioner.failed]}

aks-kubelet-lost-its-driver:
  layers: *layers
  packages: *packages
  files: {<<: *joined, /etc/systemd/system/kubelet.service.d/10-cgroupv2.conf: null}
  finding: {severity: error, names: [cgroup.driver_mismatch]}
  repair: {keep: [--max-pods=250]}

# A worker as Kubespray's roles leave it. Kubespray has no image of its own.

kubespray-worker:
  stock: node
  layout: kubespray
  layers: &layers [os, joined, containerd, cloud-init]
  packages: &packages {containerd: 2.1.5, cloud-init: 24.4}
  drivers: {runtime: systemd, kubelet: systemd}
  files: &node
    /usr/local/bin/kubelet: {program: "\0v1.33.5\0"}
    /usr/local/bin/kubeadm: {program: "\0v1.33.5\0"}
    /opt/cni/bin/bridge: {program: true}
    /opt/cni/bin/host-local: {program: true}
    /opt/cni/bin/loopback: {program: true}
    /opt/cni/bin/portmap: {program: true}
    /etc/sysctl.d/99-sysctl.conf: "vm.overcommit_memory=1\nkernel.panic=10\nkernel.panic_on_oops=1\n"
    /etc/containerd/config.toml: |
      version = 3
      oom_score = 0
      [debug]
        address = ""
        level = "info"
        format = ""
      [plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        options = {Root = "", SystemdCgroup = true, BinaryName = "/usr/sbin/runc"}
      [plugins."io.containerd.cri.v1.images".registry]
        config_path = "/etc/containerd/certs.d"
      [plugins."io.containerd.nri.v1.nri"]
        disable = false
    /etc/systemd/system/multi-user.target.wants/kubelet.service: {link: ../kubelet.service}
    /etc/systemd/system/kubelet.service: |
      [Unit]
      After=containerd.service
      Wants=containerd.service
      [Service]
      EnvironmentFile=-/etc/kubernetes/kubelet.env
      ExecStart=/usr/local/bin/kubelet \
      		$KUBE_LOG_LEVEL \
      		$KUBELET_HOSTNAME \
      		$KUBELET_ARGS \
      		$KUBELET_CLOUDPROVIDER
      Restart=always
    /etc/kubernetes/kubelet.env: |
      KUBE_LOG_LEVEL="--v=2"
      KUBELET_HOSTNAME="--hostname-override=node-1"
      KUBELET_ARGS="--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
      --config=/etc/kubernetes/kubelet-config.yaml \
      --kubeconfig=/etc/kubernetes/kubelet.conf \
       "
      KUBELET_CLOUDPROVIDER=""
      PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin
    /etc/kubernetes/kubelet-config.yaml: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      nodeStatusUpdateFrequency: "10s"
      failSwapOn: True
      cgroupDriver: systemd
      containerRuntimeEndpoint : unix:///var/run/containerd/containerd.sock
      podPidsLimit: -1
      kubeletCgroups: /system.slice/kubelet.service
      protectKernelDefaults: true
      clusterDNS: [169.254.25.10]

kubespray-hardening-lost:
  layers: *layers
  packages: *packages
  files: {<<: *node, /etc/sysctl.d/99-sysctl.conf: null}
  finding: {severity: error, names: [vm.overcommit_memory]}

kubespray-kubelet-not-enabled:
  layers: *layers
  packages: *packages
  files: {<<: *node, /etc/systemd/system/multi-user.target.wants/kubelet.service: null}
  finding: {severity: error, names: [boot.not_enabled]}

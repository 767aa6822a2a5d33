# A worker as the Machine Config Operator leaves it.

openshift-worker:
  stock: node
  layout: openshift
  layers: &layers [os, crio]
  packages: &packages {kubelet: 1.30.3, cri-o: 1.30.3}
  drivers: {runtime: systemd, kubelet: systemd}
  files: &node
    /usr/bin/kubelet: {program: true}
    /var/lib/cni/bin/multus-shim: {program: true}
    /etc/kubernetes/cni/net.d/00-multus.conf: '{"cniVersion": "0.3.1", "name": "multus", "type": "multus-shim"}'
    /etc/crio/crio.conf.d/00-default: |
      [crio.image]
      pause_image = "registry.k8s.io/pause:3.10"
      [crio.network]
      network_dir = "/etc/kubernetes/cni/net.d/"
      plugin_dirs = ["/var/lib/cni/bin", "/usr/libexec/cni"]
    /usr/local/bin/kubenswrapper: {program: true}
    /etc/machine-config-daemon/currentconfig: "{}"
    /etc/systemd/system/multi-user.target.wants/kubelet.service: {link: ../kubelet.service}
    /etc/systemd/system/kubelet.service: |
      [Service]
      ExecStart=/usr/local/bin/kubenswrapper \
          /usr/bin/kubelet --config=/etc/kubernetes/kubelet.conf --kubeconfig=/var/lib/kubelet/kubeconfig \
          --container-runtime-endpoint=/var/run/crio/crio.sock --node-ip=${KUBELET_NODE_IP} \
          --node-labels=node-role.kubernetes.io/worker
    /etc/kubernetes/kubelet.conf: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      cgroupDriver: systemd
    /var/lib/kubelet/kubeconfig: |
      apiVersion: v1
      kind: Config
      current-context: node
      clusters: [{name: c, cluster: {server: "https://api.cluster.example:6443"}}]
      users: [{name: u, user: {token: CANARYkubeconfig}}]
      contexts: [{name: node, context: {cluster: c, user: u}}]

openshift-kubelet-lost-its-driver:
  layers: *layers
  packages: *packages
  files:
    <<: *node
    /etc/kubernetes/kubelet.conf: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
  finding: {severity: error, names: [cgroup.driver_mismatch]}
  untouched: true

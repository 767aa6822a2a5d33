# The two images of awslabs/amazon-eks-ami. Their user data is tested in provisioners/test_eks.py.

eks-al2023-image:
  stock: image
  layout: eks-al2023
  layers: &layers [os, containerd, cloud-init]
  packages: &packages {containerd: 2.1.5, kubelet: 1.33.5, cloud-init: 22.2.2}
  files: &al2023
    /etc/os-release: "ID=amzn\nVERSION_ID=2023\n"
    /etc/modules-load.d/kubernetes.conf: null
    /etc/sysctl.d/99-amazon.conf: "vm.overcommit_memory=1\nkernel.panic=10\nkernel.panic_on_oops=1\n"
    /usr/bin/bash: {program: true}
    /usr/bin/kubelet: {program: true}
    /usr/bin/nodeadm: {program: true}
    /etc/eks/bootstrap.sh: {program: "#!/bin/bash\nexit 1\n"}
    /etc/containerd/config.toml: "# Every line of the package's file is a comment.\n"
    /etc/systemd/system/multi-user.target.wants/containerd.service: null
    /etc/systemd/system/containerd.service.d/00-runtime-slice.conf: "[Service]\nSlice=runtime.slice\n"
    /etc/systemd/system/runtime.slice: "[Unit]\nBefore=slices.target\n"
    /etc/systemd/system/nodeadm-config.service: |
      [Unit]
      Before=cloud-init.service
      [Service]
      Type=oneshot
      ExecStart=/usr/bin/nodeadm init --skip run --config-source imds://user-data
    /etc/systemd/system/nodeadm-run.service: |
      [Unit]
      Requires=nodeadm-config.service
      After=nodeadm-config.service cloud-final.service
      [Service]
      Type=oneshot
      ExecStart=/usr/bin/nodeadm init --skip config --config-source imds://user-data --config-source file:///etc/eks/nodeadm.d/
    /etc/systemd/system/multi-user.target.wants/nodeadm-config.service: {link: ../nodeadm-config.service}
    /etc/systemd/system/multi-user.target.wants/nodeadm-run.service: {link: ../nodeadm-run.service}
    # Amazon Linux orders the stages of cloud-init otherwise than Debian.
    /usr/lib/systemd/system/cloud-init.service: |
      [Unit]
      DefaultDependencies=no
      After=cloud-init-local.service
      Before=network-online.target
      [Service]
      Type=oneshot
      ExecStart=/usr/bin/cloud-init init
    /usr/lib/systemd/system/cloud-final.service: |
      [Unit]
      After=network-online.target cloud-config.service
      [Service]
      Type=oneshot
      ExecStart=/usr/bin/cloud-init modules --mode=final
    /etc/systemd/system/kubelet.service: |
      [Unit]
      Wants=containerd.service
      After=containerd.service
      [Service]
      Slice=runtime.slice
      EnvironmentFile=/etc/eks/kubelet/environment
      ExecStartPre=/sbin/iptables -P FORWARD ACCEPT -w 5
      ExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS
      Restart=on-failure
      KillMode=process
      [Install]
      WantedBy=multi-user.target

eks-al2023-node:
  stock: node
  layout: eks-al2023
  layers: *layers
  packages: *packages
  drivers: {runtime: systemd, kubelet: systemd}
  files: &joined
    <<: *al2023
    /usr/bin/aws: {program: true}
    /opt/cni/bin/aws-cni: {program: true}
    /opt/cni/bin/egress-cni: {program: true}
    /opt/cni/bin/host-local: {program: true}
    /opt/cni/bin/loopback: {program: true}
    /opt/cni/bin/portmap: {program: true}
    /etc/cni/net.d/10-aws.conflist: |
      {"cniVersion": "0.4.0", "name": "aws-cni", "disableCheck": true, "plugins": [
        {"name": "aws-cni", "type": "aws-cni", "vethPrefix": "eni", "mtu": "9001"},
        {"name": "egress-cni", "type": "egress-cni", "enabled": "false", "ipam": {"type": "host-local"}},
        {"type": "portmap", "capabilities": {"portMappings": true}, "snat": true}]}
    /etc/containerd/base-runtime-spec.json: '{"ociVersion": "1.1.0", "process": {"cwd": "/"}, "linux": {}}'
    /etc/containerd/config.toml: |
      version = 3
      [plugins.'io.containerd.cri.v1.images']
      discard_unpacked_layers = true
      pinned_images = {sandbox = "localhost/kubernetes/pause"}
      registry = {config_path = "/etc/containerd/certs.d:/etc/docker/certs.d"}
      [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"
      base_runtime_spec = "/etc/containerd/base-runtime-spec.json"
      options = {BinaryName = "/usr/sbin/runc", SystemdCgroup = true}
      [plugins.'io.containerd.cri.v1.runtime'.cni]
      bin_dir = "/opt/cni/bin"
      conf_dir = "/etc/cni/net.d"
    /etc/eks/kubelet/environment: >
      NODEADM_KUBELET_ARGS=--config=/etc/kubernetes/kubelet/config.json --kubeconfig=/var/lib/kubelet/kubeconfig
      --config-dir=/etc/kubernetes/kubelet/config.json.d --cloud-provider=external --hostname-override=ip-1.ec2.internal
      --node-labels=eks.amazonaws.com/nodegroup=web
    /etc/kubernetes/kubelet/config.json: |
      {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "cgroupDriver": "systemd",
       "cgroupRoot": "/", "clusterDNS": ["172.20.0.10"], "clusterDomain": "cluster.local", "maxPods": 29,
       "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock", "protectKernelDefaults": true,
       "featureGates": {"RotateKubeletServerCertificate": true}, "serverTLSBootstrap": true, "logging": {"verbosity": 2},
       "kubeReserved": {"cpu": "70m", "memory": "574Mi"}, "kubeReservedCgroup": "/runtime", "systemReservedCgroup": "/system"}
    /etc/kubernetes/kubelet/config.json.d/40-nodeadm.conf: |
      {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "maxPods": 17}
    /var/lib/kubelet/pki/kubelet-server-current.pem: ""
    /var/lib/kubelet/kubeconfig: &kubeconfig |
      apiVersion: v1
      kind: Config
      current-context: kubelet
      clusters: [{name: kubernetes, cluster: {server: "https://api.cluster.example"}}]
      contexts: [{name: kubelet, context: {cluster: kubernetes, user: kubelet}}]
      users:
        - name: kubelet
          user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: aws, args: [eks, get-token]}}

eks-al2023-driver-from-the-node-config:
  layers: *layers
  packages: {<<: *packages, kubelet: 1.30.4}
  files:
    <<: *joined
    /etc/kubernetes/kubelet/config.json.d/40-nodeadm.conf: |
      {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "cgroupDriver": "cgroupfs"}
  finding: {severity: error, names: [cgroup.driver_mismatch]}
  untouched: true

eks-al2-image:
  stock: image
  layout: eks-al2
  layers: *layers
  packages: &al2-packages {containerd: 1.7.27, kubelet: 1.30.4, cloud-init: 19.3}
  files: &al2
    /etc/os-release: "ID=amzn\nVERSION_ID=2\n"
    /etc/sysctl.d/99-amazon.conf: "vm.overcommit_memory=1\nkernel.panic=10\nkernel.panic_on_oops=1\n"
    /usr/bin/bash: {program: true}
    /usr/bin/kubelet: {program: true}
    /etc/eks/bootstrap.sh: {program: true}
    /etc/containerd/config.toml: ""
    /etc/systemd/system/multi-user.target.wants/containerd.service: null
    /var/lib/kubelet/kubeconfig: "apiVersion: v1\nkind: Config\nclusters: [{name: k, cluster: {server: MASTER_ENDPOINT}}]\n"
    /etc/kubernetes/kubelet/kubelet-config.json: |
      {"kind": "KubeletConfiguration", "apiVersion": "kubelet.config.k8s.io/v1beta1", "cgroupDriver": "cgroupfs",
       "protectKernelDefaults": true}
    /etc/eks/containerd/containerd-config.toml: |
      version = 2
      [plugins."io.containerd.grpc.v1.cri"]
      sandbox_image = "SANDBOX_IMAGE"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"
      options = {SystemdCgroup = true}
    /etc/systemd/system/kubelet.service: |
      [Unit]
      Requires=docker.service
      After=docker.service
      [Service]
      ExecStart=/usr/bin/kubelet --config /etc/kubernetes/kubelet/kubelet-config.json \
          --kubeconfig /var/lib/kubelet/kubeconfig --container-runtime docker --network-plugin cni $KUBELET_ARGS
    /etc/eks/containerd/kubelet-containerd.service: &unit |
      [Unit]
      Requires=containerd.service
      After=containerd.service
      [Service]
      ExecStart=/usr/bin/kubelet --config /etc/kubernetes/kubelet/kubelet-config.json \
          --kubeconfig /var/lib/kubelet/kubeconfig \
          --container-runtime-endpoint unix:///run/containerd/containerd.sock $KUBELET_ARGS $KUBELET_EXTRA_ARGS
      Restart=on-failure

eks-al2-node:
  stock: node
  layout: eks-al2
  layers: *layers
  packages: *al2-packages
  drivers: {runtime: systemd, kubelet: systemd}
  files: &al2-joined
    <<: *al2
    /usr/bin/aws: {program: true}
    /opt/cni/bin/loopback: {program: true}
    /opt/cni/bin/aws-cni: {program: true}
    /etc/cni/net.d/10-aws.conflist: '{"cniVersion": "0.4.0", "name": "aws-cni", "plugins": [{"type": "aws-cni"}]}'
    /etc/containerd/config.toml: |
      version = 2
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"
      options = {SystemdCgroup = true}
    /etc/kubernetes/kubelet/kubelet-config.json: |
      {"kind": "KubeletConfiguration", "apiVersion": "kubelet.config.k8s.io/v1beta1", "cgroupDriver": "systemd"}
    /etc/systemd/system/kubelet.service: *unit
    /etc/systemd/system/kubelet.service.d/10-kubelet-args.conf: "[Service]\nEnvironment='KUBELET_ARGS=--v=2'\n"
    /etc/systemd/system/multi-user.target.wants/kubelet.service: {link: ../kubelet.service}
    /var/lib/kubelet/kubeconfig: *kubeconfig
    /var/lib/kubelet/pki/kubelet-server-current.pem: ""

eksctl-node:
  stock: node
  layout: eksctl
  layers: *layers
  packages: *al2-packages
  drivers: {runtime: systemd, kubelet: systemd}
  files: {<<: *al2-joined, /etc/eksctl/kubelet.env: "CLUSTER_NAME=demo\n"}

eks-al2-extra-argument-that-the-release-dropped:
  layers: *layers
  packages: *al2-packages
  files:
    <<: *al2-joined
    /etc/systemd/system/kubelet.service.d/30-kubelet-extra-args.conf: |
      [Service]
      Environment='KUBELET_EXTRA_ARGS=--container-runtime=remote'
  finding: {severity: error, names: [30-kubelet-extra-args.conf]}

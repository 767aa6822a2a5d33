# Faults from public reports, rebuilt from the cause that each gives. None was booted.

pause-image-in-the-wrong-table:
  why: sandbox_image stands outside the CRI's table, so the default is pulled. github.com/containerd/containerd/issues/8653
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.6.21, kubelet: 1.27.2}
  files:
    /etc/containerd/config.toml: |
      version = 2
      sandbox_image = "mirror.example/pause:3.9"
      [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"
      options = {SystemdCgroup = true}
  finding: {severity: warning, names: [sandbox_image]}

proxy-in-curly-quotes:
  why: A proxy pasted from a web page never reaches containerd. github.com/kubernetes/website/issues/33770
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.6.15, kubelet: 1.26.1}
  files:
    /etc/systemd/system/containerd.service.d/http-proxy.conf: "[Service]\nEnvironment=\u201dHTTPS_PROXY=http://proxy.example:8080\"\n"
  finding: {severity: warning, names: [http-proxy.conf]}

static-pod-path-moved:
  why: The kubelet was pointed at a new folder and stopped the API server. github.com/kubernetes/kubernetes/issues/78971
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.7.24, kubelet: 1.30.4}
  files:
    /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--pod-manifest-path=/etc/kubelet.d\n"
    /etc/kubernetes/manifests/kube-apiserver.yaml: |
      apiVersion: v1
      kind: Pod
      metadata: {name: kube-apiserver, namespace: kube-system}
      spec:
        containers: [{name: kube-apiserver, image: "registry.k8s.io/kube-apiserver:v1.30.4"}]
  finding: {severity: warning, names: [/etc/kubelet.d]}

local-pause-image-without-a-tag:
  why: containerd 2.3 does not find a sandbox image that has no tag. github.com/awslabs/amazon-eks-ami/issues/2729
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 2.3.0, kubelet: 1.35.3}
  files:
    /etc/containerd/config.toml: |
      version = 3
      [plugins."io.containerd.cri.v1.images".pinned_images]
      sandbox = "localhost/kubernetes/pause"
      [plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc.options]
      SystemdCgroup = true
  finding: {severity: error, names: [registry.bad_sandbox_image]}

image-policy-only-under-usr:
  why: The package moved policy.json to where CRI-O does not look. github.com/cri-o/cri-o/issues/10191
  layers: [os, kubelet, joined, crio]
  packages: {cri-o: 1.36.1, kubelet: 1.36.1}
  files:
    /etc/containers/policy.json: null
    /usr/share/containers/policy.json: '{"default": [{"type": "insecureAcceptAnything"}]}'
  finding: {severity: error, names: [policy.json]}

image-policy-too-new:
  why: A newer containers-common wrote a key that this CRI-O refuses. github.com/cri-o/cri-o/issues/6197
  layers: [os, kubelet, joined, crio]
  packages: {cri-o: 1.24.2, kubelet: 1.24.4}
  files:
    /etc/containers/policy.json: |
      {"default": [{"type": "insecureAcceptAnything"}],
       "transports": {"docker": {"registry.example": [{"type": "signedBy", "keyType": "GPGKeys", "keyPaths": ["/a", "/b"]}]}}}
  finding: {severity: error, names: [keyPaths]}

cni-cache-emptied-by-a-power-cut:
  why: Old sandboxes can never be torn down, so their pods stay Unknown. github.com/k3s-io/k3s/issues/6185
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.6.8, kubelet: 1.25.3}
  files:
    /var/lib/cni/results/cbr0-553045725730-eth0: ""
  finding: {severity: warning, names: [/var/lib/cni/results]}

kubelet-checkpoint-damaged:
  why: The kubelet panics on a checkpoint that is not JSON. github.com/kubernetes/kubernetes/issues/135711
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.7.24, kubelet: 1.31.4}
  files:
    /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--feature-gates=InPlacePodVerticalScaling=true\n"
    /var/lib/kubelet/pod_status_manager_state: '{"checksum":1}"checksum":2}'
  finding: {severity: error, names: [pod_status_manager_state]}

plugins-never-unpacked:
  why: Only the add-on's own programs are there. github.com/mmumshad/kubernetes-the-hard-way/issues/40
  layers: [os, cgroup-v1, kubelet, joined, containerd, docker]
  packages: {docker.io: 20.10.24, containerd: 1.6.20, kubelet: 1.18.8}
  files: {/opt/cni/bin/loopback: null, /opt/cni/bin/portmap: null}
  finding: {severity: error, names: [portmap]}

cni-file-without-a-version:
  why: Sandboxes cannot be torn down. github.com/containerd/containerd/issues/4012
  layers: [os, cgroup-v1, kubelet, joined, containerd]
  packages: {containerd: 1.3.3, kubelet: 1.17.5}
  files:
    /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--container-runtime=remote\n"
    /etc/cni/net.d/10-flannel.conflist: '{"name": "flannel-network", "plugins": [{"type": "flannel"}]}'
  finding: {severity: warning, names: [cniVersion]}

storage-conf-ok:
  why: CRI-O 1.34 has default folders.
  layers: [os, kubelet, joined, crio]
  packages: {cri-o: 1.34.2, kubelet: 1.34.2}
  files: &storage
    /etc/containers/storage.conf: |
      [storage]
      driver = "overlay"
      graphroot = "/var/lib/containers/storage"
      [storage.options.overlay]
      mountopt = "nodev"
  quiet: [crio]

storage-conf-without-runroot:
  why: A storage.conf from an earlier release stops CRI-O 1.27. github.com/kubernetes-sigs/kubespray/issues/10367
  layers: [os, kubelet, joined, crio]
  packages: {cri-o: 1.27.0, kubelet: 1.27.4}
  files: *storage
  finding: {severity: error, names: [runroot]}

storage-option-of-another-driver:
  why: CRI-O hands overlay's options to zfs. github.com/kubernetes-sigs/kubespray/issues/9898
  layers: [os, kubelet, joined, crio]
  packages: {cri-o: 1.25.4, kubelet: 1.25.6}
  files:
    <<: *storage
    /etc/crio/crio.conf: "[crio]\nstorage_driver = \"zfs\"\n"
  finding: {severity: error, names: [mountopt]}

credential-provider-ok:
  why: The v1 of credential providers came with 1.26.
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.6.20, kubelet: 1.26.0}
  files: &provider
    /etc/default/kubelet: |
      KUBELET_EXTRA_ARGS=--image-credential-provider-config=/etc/acr.yaml --image-credential-provider-bin-dir=/opt/acr
    /opt/acr/acr: {program: true}
    /etc/acr.yaml: |
      apiVersion: kubelet.config.k8s.io/v1
      kind: CredentialProviderConfig
      providers:
        - name: acr
          apiVersion: credentialprovider.kubelet.k8s.io/v1
          matchImages: ["*.registry.example"]
          defaultCacheDuration: 0s
          args: [CANARY]
  quiet: [kubelet, reference]

credential-provider-too-new:
  why: One file served every release. github.com/kubernetes-sigs/cluster-api-provider-azure/issues/4110
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.6.20, kubelet: 1.25.15}
  files: *provider
  finding: {severity: error, names: [kubelet.bad_credential_provider]}

credential-provider-without-a-cache-duration:
  why: The key looks optional and is not. github.com/k3s-io/k3s/issues/14039
  layers: [os, kubelet, joined, containerd]
  packages: {containerd: 1.7.24, kubelet: 1.33.4}
  files:
    <<: *provider
    /etc/acr.yaml: |
      apiVersion: kubelet.config.k8s.io/v1
      kind: CredentialProviderConfig
      providers: [{name: acr, apiVersion: credentialprovider.kubelet.k8s.io/v1, matchImages: [registry.example]}]
  finding: {severity: error, names: [has no defaultCacheDuration]}

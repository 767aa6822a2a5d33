---
# For `kubeadm init --config` with the lab's control-plane images.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
skipPhases: [addon]
nodeRegistration:
  imagePullPolicy: IfNotPresent
  taints: []
  ignorePreflightErrors: [SystemVerification, NumCPU, Swap, ImagePull]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: vRELEASE
dns: {disabled: true}
proxy: {disabled: true}
etcd:
  local: {imageTag: 3.5.16-0}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
failSwapOn: false
# The disk is the host's, however full.
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}

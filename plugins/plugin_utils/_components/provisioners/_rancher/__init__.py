"""What k3s and RKE2 share. RKE2 is built on k3s, and both carry their own kubelet and containerd."""

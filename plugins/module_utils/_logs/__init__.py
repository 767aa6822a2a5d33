"""What programs have logged, and which of it matters. The audit and the kubeadm module share this."""

"""What a first boot is given: the boot gate, the kubeadm guard, and their drop-ins."""

"""What ties a node to its cluster: kubeconfigs, certificates and static pods."""

"""`make tables`: what each release of the kubelet and of CRI-O takes, from the programs and their source."""

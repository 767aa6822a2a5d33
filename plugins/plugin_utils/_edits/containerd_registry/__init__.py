"""One registry's mirrors, certificates and credentials, for containerd."""

"""The `containerd` family."""

"""The `kubelet` family."""

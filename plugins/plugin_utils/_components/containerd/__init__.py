"""containerd's model."""

"""The `crio` family."""

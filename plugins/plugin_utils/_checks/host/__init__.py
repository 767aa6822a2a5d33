"""The `host` family."""

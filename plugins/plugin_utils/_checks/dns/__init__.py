"""The `dns` family."""

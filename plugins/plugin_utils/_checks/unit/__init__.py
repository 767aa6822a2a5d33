"""The `unit` family."""

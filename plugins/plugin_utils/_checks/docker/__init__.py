"""The `docker` family."""

"""Giving a configuration to the node's own program, where that program can change nothing."""

"""One task's conversation with one node."""

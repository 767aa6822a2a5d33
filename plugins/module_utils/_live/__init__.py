"""Evidence from a running node. The node fetches, bounds and masks it; the controller judges it."""

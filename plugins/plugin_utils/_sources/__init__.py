"""Where the controller gets a node's files from."""

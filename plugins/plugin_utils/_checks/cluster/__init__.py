"""What ties a node to its cluster."""

"""What a running node has shown of itself."""

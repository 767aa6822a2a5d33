"""Each link of a running node, proved or failed by what the node itself has shown."""

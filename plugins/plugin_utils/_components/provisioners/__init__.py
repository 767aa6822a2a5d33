"""The tools that set a node up, one file each."""

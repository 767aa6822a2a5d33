"""Files under a root: reading them, and laying planned edits over them."""

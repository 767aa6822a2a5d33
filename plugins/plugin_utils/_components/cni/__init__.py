"""The pod network: CNI files as each runtime chooses them."""

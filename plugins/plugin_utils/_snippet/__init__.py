"""A repair as the Butane snippet or MachineConfig that would make it, for nodes whose files come from those."""

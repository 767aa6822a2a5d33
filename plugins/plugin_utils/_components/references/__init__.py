"""Everything that the settings of a node name."""

"""CRI-O's model."""

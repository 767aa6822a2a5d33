"""Docker's model."""

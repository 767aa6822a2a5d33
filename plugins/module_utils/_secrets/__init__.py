"""Keeping secrets out of what people are shown."""

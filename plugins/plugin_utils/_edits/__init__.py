"""The kinds of edit that users can ask for: one file for each, listed in kinds.py. Private to the collection."""

"""The checks. A file or folder here is a family, and is found by being here."""

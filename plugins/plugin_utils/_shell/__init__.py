"""A node without Python: POSIX sh fetches, and the collector runs on the controller over what came back."""

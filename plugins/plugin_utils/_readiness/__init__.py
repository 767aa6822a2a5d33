"""Whether each thing that a pod needs is shown to hold."""

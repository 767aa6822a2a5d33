"""The one policy on secrets: what diffs, findings and baselines show, and which files only root may read."""

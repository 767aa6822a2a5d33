"""Support bundles: a part of a running node's files, and what some commands printed there."""

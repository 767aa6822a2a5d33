"""Writing drop-ins. Reading units is in module_utils/_systemd, since nodes do that too."""

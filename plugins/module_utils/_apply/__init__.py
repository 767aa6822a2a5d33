"""Writing a plan all or nothing, with a backup, and undoing one."""

"""What every component stands on: the machine, its daemons, and the ways to read and edit their settings."""

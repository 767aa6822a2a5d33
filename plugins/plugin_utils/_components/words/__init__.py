"""From what a program said to the line that it is about."""

"""The cycle, and the daemon that runs it."""

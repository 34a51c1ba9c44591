"""Arguments, wiring and output."""

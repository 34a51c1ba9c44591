"""From folder changes to lessons, and from scores to moves. Pure."""

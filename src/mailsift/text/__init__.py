"""From a message's bytes to its identity, its extract and its features. Pure."""

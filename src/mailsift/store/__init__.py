"""An account's state on disk: the only user of SQLite, and the model cache."""

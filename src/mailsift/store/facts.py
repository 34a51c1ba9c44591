"""Single named values, such as when the first run was."""

import json
from typing import Any

from mailsift.store.database import Database


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        value = self._db.value("SELECT value FROM facts WHERE name = ?", name)
        return default if value is None else json.loads(value)

    def set(self, name: str, value: object) -> None:
        self._db.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def change(self, name: str, value: object) -> bool:
        """Set it, and say whether that made a difference."""
        differs = self.get(name) != json.loads(json.dumps(value))
        if differs:
            self.set(name, value)
        return bool(differs)

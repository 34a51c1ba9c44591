"""The text kept of each message, by its identity."""

from collections.abc import Iterable

from mailsift.mail import Extract
from mailsift.store.codec import unpack
from mailsift.store.database import Database


class Extracts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, packed: Iterable[tuple[bytes, bytes]], now: float) -> None:
        """Store pairs of digest and packed extract. The first stays, since a model may have learned it."""
        self._db.run_each(
            "INSERT OR IGNORE INTO extracts VALUES (?, ?, ?)",
            ((digest, now, data) for digest, data in packed),
        )

    def digests(self) -> set[bytes]:
        return set(self._db.column("SELECT digest FROM extracts"))

    def has(self, digest: bytes | None) -> bool:
        return bool(self._db.value("SELECT 1 FROM extracts WHERE digest = ?", digest))

    def get(self, digest: bytes | None) -> Extract | None:
        packed = self._db.value("SELECT packed FROM extracts WHERE digest = ?", digest)
        return None if packed is None else self.unpack(packed)

    def unpack(self, packed: bytes) -> Extract:
        try:
            return unpack(packed)
        except ValueError as error:
            raise self._db.damaged() from error

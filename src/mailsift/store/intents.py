"""Moves that are about to be made, or that were asked for."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mailsift.mail import Verdict
from mailsift.mailbox import Status
from mailsift.policy.moves import Action, Move
from mailsift.store.database import Database, Row, among


class Intent(NamedTuple):
    move: Move
    target_status: Status | None
    sent_at: float | None  # None once the server has answered, however unclearly.
    was_passed_over: bool  # The server moved the others, and says that it did not move this one.


def _intent(row: Row) -> Intent:
    message, source, uid, target, action, verdict, probability, reason, status, sent_at, was_passed_over = row
    move = Move(
        message, source, uid, target, Action(action), verdict and Verdict(verdict), probability, reason
    )
    return Intent(move, status and Status(*json.loads(status)), sent_at, bool(was_passed_over))


class Intents:
    def __init__(self, db: Database) -> None:
        self._db = db

    def open(self, moves: Sequence[Move], target_status: Status | None, now: float) -> None:
        status = target_status and json.dumps(target_status)
        self._db.run_each(
            "INSERT INTO intents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            ((*move, status, now) for move in moves),
        )

    def all(self) -> list[Intent]:
        return [_intent(row) for row in self._db.rows("SELECT * FROM intents")]

    def messages(self) -> set[int]:
        return set(self._db.column("SELECT message FROM intents"))

    def answered(self, messages: Iterable[int], *, passed_over: bool) -> None:
        self._db.run(
            "UPDATE intents SET sent_at = NULL, was_passed_over = ? "
            "WHERE message IN (SELECT value FROM json_each(?))",
            passed_over,
            among(messages),
        )

    def latest_unanswered(self) -> float | None:
        latest: float | None = self._db.value("SELECT max(sent_at) FROM intents")
        return latest

    def retarget(self, old: str, new: str) -> None:
        self._db.run("UPDATE intents SET target = ?, target_status = NULL WHERE target = ?", new, old)

    def close(self, messages: Iterable[int]) -> None:
        self._db.run("DELETE FROM intents WHERE message IN (SELECT value FROM json_each(?))", among(messages))

    def request_undo(self, messages: Iterable[int], action: Action) -> None:
        self._db.run_each(
            "INSERT OR REPLACE INTO undo_requests VALUES (?, ?)", ((m, action) for m in messages)
        )

    def undo_requests(self) -> dict[int, Action]:
        return {message: Action(action) for message, action in self._db.rows("SELECT * FROM undo_requests")}

    def drop_undo_requests(self, messages: Iterable[int]) -> None:
        self._db.run(
            "DELETE FROM undo_requests WHERE message IN (SELECT value FROM json_each(?))", among(messages)
        )

"""UID FETCH in which one damaged message does not cost the others."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeVar

from mailsift.imap.folders import ensure_open
from mailsift.imap.link import Answer, Link
from mailsift.imap.syntax import Response, chunks, number_set
from mailsift.imap.wire import HungUpError

log = logging.getLogger(__name__)

T = TypeVar("T")
Reader = Callable[[Response], tuple[int, T] | None]

# So many failures in a row are the server's trouble, not the messages'.
MAX_FAILURES_IN_A_ROW = 5


class Fetcher:
    """For one folder."""

    def __init__(self, link: Link, name: str, uidvalidity: int) -> None:
        self._link = link
        self._folder = (name, uidvalidity)
        self._is_cut_off = False

    def fetch(self, items: Mapping[int, str], read: Reader[T]) -> dict[int, T]:
        """Ask for each UID's items. Mail that has gone or is refused is left out."""
        found: dict[int, T] = {}
        pending = sorted(uid for uid in items if (*self._folder, uid) not in self._link.fatal_messages)
        failures = 0
        while pending and self._attempt({uid: items[uid] for uid in pending}, read, found):
            # Servers answer in order, so the culprit is among the first that went unanswered.
            pending = [uid for uid in pending if uid not in found]
            while pending:
                uid = pending.pop(0)
                if not (failure := self._attempt({uid: items[uid]}, read, found)):
                    failures = 0
                    continue
                failures += 1
                if failures == MAX_FAILURES_IN_A_ROW:
                    if isinstance(failure, HungUpError):
                        raise failure
                    return found
                log.warning("the server cannot send message %d of %r; skipping it", uid, self._folder[0])
                if isinstance(failure, HungUpError):
                    self._link.fatal_messages.add((*self._folder, uid))
                break
        self._restore()
        return found

    def _attempt(self, items: Mapping[int, str], read: Reader[T], found: dict[int, T]) -> HungUpError | bool:
        """Add what comes to `found`. False if the server did not complain."""
        self._restore()
        ensure_open(self._link, *self._folder)
        answer = Answer()
        failure: HungUpError | bool
        try:
            failure = self._link.run(*self._commands(items), into=answer).refusal is not None
        except HungUpError as error:  # How Dovecot reports a message that it cannot read.
            failure = error
            self._is_cut_off = True
        answers = filter(None, map(read, answer.responses("FETCH")))
        found.update((uid, value) for uid, value in answers if uid in items)
        return failure

    def _restore(self) -> None:
        if self._is_cut_off:
            self._link.reconnect()
            self._is_cut_off = False

    def _commands(self, items: Mapping[int, str]) -> list[bytes]:
        uids_by_items = defaultdict(list)
        for uid, wanted in items.items():
            uids_by_items[wanted].append(uid)
        return [
            b"UID FETCH %b (UID %b)" % (number_set(batch), wanted.encode())
            for wanted, uids in uids_by_items.items()
            for batch in chunks(uids, self._link.batch_size)
        ]

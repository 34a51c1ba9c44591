"""UID FETCH in which one damaged message does not cost the others."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeVar

from mailsift.imap.folders import ensure_open
from mailsift.imap.link import Answer, Link
from mailsift.imap.refusals import folder_error
from mailsift.imap.syntax import Response, chunks, number_set
from mailsift.imap.wire import HungUpError, Outcome

log = logging.getLogger(__name__)

T = TypeVar("T")
Reader = Callable[[Response], tuple[int, T] | None]

# After so many, a message from elsewhere in the batch shows whether the folder can be read at all.
MAX_FAILURES_IN_A_ROW = 5


class Fetcher:
    """For one folder."""

    def __init__(self, link: Link, name: str, uidvalidity: int) -> None:
        self._link = link
        self._name = name
        self._uidvalidity = uidvalidity

    def fetch(self, items: Mapping[int, str], read: Reader[T]) -> dict[int, T]:
        """Ask for each UID's items. Mail that has gone or is refused is left out."""
        fatal = self._link.fatal_messages.setdefault((self._name, self._uidvalidity), set())
        found: dict[int, T] = {}
        pending = sorted(items.keys() - fatal)
        failures = 0
        is_searching = False  # For a culprit. Servers answer in order, so it is among the first unanswered.
        while pending:
            asked = pending
            if is_searching:
                asked = pending[-1:] if failures == MAX_FAILURES_IN_A_ROW else pending[:1]
            answers, complaint = self._attempt({uid: items[uid] for uid in asked}, read)
            found |= answers
            failures = 0 if answers else failures
            if complaint and is_searching:
                log.warning("the server cannot send message %d of %r; skipping it", asked[0], self._name)
                fatal.update(asked if complaint.verdict == "BYE" else ())
                failures += 1
                if failures > MAX_FAILURES_IN_A_ROW:
                    if found:
                        break
                    raise folder_error(f"read the mail in {self._name!r}", complaint.text)
            settled = answers.keys() if complaint and not is_searching else set(asked)
            pending = [uid for uid in pending if uid not in settled]
            is_searching ^= complaint is not None
        return found

    def _attempt(self, items: Mapping[int, str], read: Reader[T]) -> tuple[dict[int, T], Outcome | None]:
        """What came, and the server's complaint if it had one."""
        ensure_open(self._link, self._name, self._uidvalidity)
        answer = Answer()
        try:
            self._link.run(*self._commands(items), into=answer)
        except HungUpError as error:  # How Dovecot reports a message that it cannot read.
            answer.outcomes.append(Outcome("BYE", str(error)))
            self._link.reconnect()
        answers = filter(None, map(read, answer.responses("FETCH")))
        complaint = next((outcome for outcome in answer.outcomes if outcome.verdict != "OK"), None)
        return {uid: value for uid, value in answers if uid in items}, complaint

    def _commands(self, items: Mapping[int, str]) -> list[bytes]:
        uids_by_items = defaultdict(list)
        for uid, wanted in items.items():
            uids_by_items[wanted].append(uid)
        return [
            b"UID FETCH %b (UID %b)" % (number_set(batch), wanted.encode())
            for wanted, uids in uids_by_items.items()
            for batch in chunks(uids, self._link.batch_size)
        ]

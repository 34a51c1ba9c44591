"""A caller of `Mailbox` reduced to its memory, and small mail to feed it."""

import os
import threading
import time
from contextlib import contextmanager

PATIENCE_SECONDS = 20


def letter(number, body="Hello."):
    return f"From: a@example.org\r\nSubject: Letter {number}\r\n\r\n{body}\r\n".encode()


def letters(count, start=0):
    return [letter(number) for number in range(start, start + count)]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def statuses(mailbox):
    return {folder.name: folder.status for folder in mailbox.folders(lambda folder: True)}


class Memory:
    """`Known`, kept as the cycle keeps it."""

    def __init__(self, mailbox, name="INBOX"):
        self.mailbox = mailbox
        self.name = name
        self.status = None
        self.listings = {}

    def count(self):
        return len(self.listings)

    def highest_uid(self):
        return max(self.listings, default=0)

    def uids(self):
        return sorted(self.listings)

    def look(self, **options):
        changes = self.mailbox.changes(self.name, self, **options)
        if self.status and self.status.uidvalidity != changes.status.uidvalidity:
            self.listings = {}
        self.status = changes.status
        for uid in changes.gone:
            del self.listings[uid]
        for uid, flags in changes.flags.items():
            self.listings[uid] = self.listings[uid]._replace(flags=flags)
        self.listings |= {listing.uid: listing for listing in changes.arrived}
        return changes

    def download(self):
        listings = [self.listings[uid] for uid in self.uids()]
        return [
            each
            for batch in self.mailbox.download(self.name, self.status.uidvalidity, listings)
            for each in batch
        ]

    def move(self, uids, target):
        moved = self.mailbox.move(self.name, self.status.uidvalidity, uids, target)
        for uid in moved if self.mailbox.traits.has_move or self.mailbox.traits.has_uidplus else ():
            del self.listings[uid]
        return set(moved)


class Waiter(threading.Thread):
    """Calls `wait` in a thread."""

    def __init__(self, mailbox, wake_fd, waker_fd):
        super().__init__(daemon=True)
        self._mailbox, self._wake_fd, self._waker_fd = mailbox, wake_fd, waker_fd

    def run(self):
        try:
            self._result = self._mailbox.wait("INBOX", self._wake_fd)
        except Exception as error:
            self._result = error

    def wake(self):
        os.write(self._waker_fd, b"!")

    def result(self):
        self.join(PATIENCE_SECONDS)
        assert not self.is_alive(), "wait() never returned"
        if isinstance(self._result, Exception):
            raise self._result
        return self._result

    def stays_asleep(self, seconds=0.1):
        self.join(seconds)
        self.wake()
        return self.result() is False


@contextmanager
def waiting(mailbox):
    pipe = os.pipe()
    waiter = Waiter(mailbox, *pipe)
    waiter.start()
    try:
        yield waiter
    finally:
        waiter.wake()
        waiter.join(PATIENCE_SECONDS)
        for end in pipe:
            os.close(end)

"""What the steps of one cycle share."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from mailsift.config.settings import Account
from mailsift.errors import FolderError
from mailsift.mail import Extract
from mailsift.mailbox import Mailbox
from mailsift.service.judge import Judge
from mailsift.service.logs import Log
from mailsift.service.models import Models
from mailsift.store.state import State

Item = TypeVar("Item")
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

# Bounds the memory of a step, and how long it keeps other writers waiting.
BATCH = 1000
# Saves unpacking what this cycle has just packed, at about 5 KB each.
MOST_EXTRACTS_AT_HAND = 5000


class Clock:
    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


@contextmanager
def no_progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    yield lambda count: None


@dataclass(slots=True)
class Job:
    account: Account
    state: State
    mailbox: Mailbox
    models: Models
    clock: Clock
    log: Log
    progress: Progress
    pulse: Callable[[], None]  # Shows that the cycle is alive, and may raise to stop it.
    problems: list[str] = field(default_factory=list)
    unseen_folders: set[int] = field(default_factory=set)  # Those whose mirror is not current.
    _at_hand: dict[bytes, Extract] = field(default_factory=dict)

    def remember(self, extracts: Mapping[bytes, Extract]) -> None:
        if len(self._at_hand) < MOST_EXTRACTS_AT_HAND:
            self._at_hand.update(extracts)

    def extract(self, digest: bytes | None) -> Extract | None:
        return self._at_hand.get(digest or b"") or self.state.extracts.get(digest)

    def judge(self) -> Judge:
        return Judge(self.state, self.account, self.models)

    def batches(self, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
        for start in range(0, len(items), BATCH):
            self.pulse()
            yield items[start : start + BATCH]

    def note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    @contextmanager
    def despite_folder_errors(self, folder: int | None = None) -> Iterator[None]:
        try:
            yield
        except FolderError as error:
            self.note(str(error))
            if folder is not None:
                self.unseen_folders.add(folder)

"""What is remembered of a message and of its copies on the server."""

from enum import StrEnum
from typing import NamedTuple

from mailsift.mailbox import Flag, Role

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# Plain integers: arithmetic on the enum is twenty times slower, and this runs for each message.
SEEN = Flag.SEEN.value
DELETED = Flag.DELETED.value
MARKS = Flag.ANSWERED.value | Flag.FLAGGED.value

# The `listed_at` of the mail that was there before mailsift was.
FOUND_AT_FIRST_RUN = 0.0


class Task(StrEnum):
    """The two things that are learned, each from labels of its own."""

    SPAM = "spam"
    FILING = "filing"


class Mover(StrEnum):
    NOBODY = "nobody"
    USER = "user"
    MAILSIFT = "mailsift"


class Copy(NamedTuple):
    """One UID in one folder."""

    folder: int
    uid: int
    role: Role
    path: str
    flags: int = 0
    received: int = 0
    size: int = 0
    gmail_id: int | None = None
    fresh: bool = False  # Dated like a delivery since the last look, rather than like older mail.
    listed_at: float = FOUND_AT_FIRST_RUN
    left_behind: bool = False  # It was already there when mailsift moved another copy, so it tells nothing.

    @property
    def live(self) -> bool:
        return not self.flags & DELETED


class Message(NamedTuple):
    id: int
    digest: bytes | None  # None for old mail that has never been downloaded.
    received: int
    rest: Role | None = None  # Where it last rested. A stay in Trash does not change this.
    home: int | None = None
    home_uid: int | None = None  # None while its UID there is still to be seen.
    placed_by: Mover = Mover.NOBODY
    placed_at: float = 0.0
    is_new: bool = False  # Still to be judged.
    marks: int = 0  # The answered and flagged bits that have been taught.
    settled: bool = False  # It has counted as good mail.
    gone_at: float | None = None
    due: float | None = None  # When to look at it again though nothing changes.


class Tracked(NamedTuple):
    message: Message
    copies: list[Copy]

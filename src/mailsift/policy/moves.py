"""Moves: which ones to make, and how to settle one that was interrupted."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from mailsift.mail import Verdict
from mailsift.mailbox import Role
from mailsift.policy.tracked import MARKS, SEEN, Copy, Message, Mover, Tracked


class Action(StrEnum):
    """What history records."""

    KEPT = "kept"
    JUNKED = "junked"
    HELD = "held"
    FILED = "filed"
    RELEASED = "released"
    UNDONE = "undone"  # Moved back, as if by the user.
    RETURNED = "returned"  # Moved back, teaching nothing.
    LEARNED = "learned"


class Move(NamedTuple):
    message: int
    source: int
    uid: int | None  # None once the source folder has been renumbered.
    target: str
    action: Action
    verdict: Verdict | None = None
    probability: float | None = None
    reason: str = ""


class Recovery(Enum):
    DONE = auto()
    COPIED = auto()  # The original is still to be removed.
    NOT_STARTED = auto()
    UNKNOWABLE = auto()  # Either it never left, or the user has put it back.


def is_untouched(place: Copy) -> bool:
    return not place.flags & (SEEN | MARKS)


def is_backlog(message: Message, place: Copy) -> bool:
    return place.role is Role.WATCHED and message.placed_by is not Mover.USER and is_untouched(place)


def is_held(message: Message, place: Copy) -> bool:
    return place.role is Role.REVIEW and message.placed_by is Mover.MAILSIFT and is_untouched(place)


def original_of(move: Move, tracked: Tracked) -> Copy | None:
    """The copy that a move was meant for, if it is still there."""
    originals = [c for c in tracked.copies if c.folder == move.source and move.uid in (None, c.uid)]
    return min(originals, key=lambda copy: copy.uid, default=None)


def recovery_of(
    move: Move, tracked: Tracked, target: int | None, target_grew: bool, has_move: bool
) -> Recovery:
    """Judge an open intent by where the message is now. The user may have moved it since."""
    original = original_of(move, tracked)
    others = [copy for copy in tracked.copies if copy != original and copy.live and not copy.left_behind]
    landed = any(copy.folder == target for copy in others)
    if original is None:
        return Recovery.DONE if landed or target_grew else Recovery.NOT_STARTED
    if landed or (others and target_grew and not has_move):
        return Recovery.COPIED
    if not original.live:
        return Recovery.DONE if target_grew else Recovery.NOT_STARTED
    return Recovery.UNKNOWABLE if move.uid is None and target_grew else Recovery.NOT_STARTED


def after_move(message: Message, action: Action, target: int | None, role: Role, now: float) -> Message:
    if action is Action.UNDONE:
        return message._replace(due=0)  # Its arrival will read as the user's own move.
    return message._replace(
        rest=role,
        home=target,
        home_uid=None,
        placed_by=Mover.USER if action is Action.RETURNED else Mover.MAILSIFT,
        placed_at=now,
        is_new=False,
        due=0,
    )

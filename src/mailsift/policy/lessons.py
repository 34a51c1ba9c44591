"""From where a message rests, and where it rested before, to what it teaches."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from mailsift.mail import STAY, Label
from mailsift.mailbox import Role
from mailsift.policy.roles import REVIEW_NAMES
from mailsift.policy.tracked import DAY, MARKS, SEEN, Copy, Message, Mover, Task, Tracked

# Long enough for someone back from a holiday to have looked through what was moved.
LET_STAND = 14 * DAY

_GOOD = (Role.WATCHED, Role.OWN, Role.ALL_MAIL)
_SET_ASIDE = (Role.SPAM, Role.REVIEW)


class Cause(StrEnum):
    """Why a message gets a label, in the words that history shows."""

    JUNKED = "you moved it to the spam folder"
    RESCUED = "you rescued it"
    MARKED = "you answered or flagged it"
    FILED = "you filed it"
    REFILED = "you moved it out of its folder"
    TRAINED = "you trained it from a file"
    FOUND_IN_SPAM = "it is in the spam folder"
    DISCARDED = "you deleted it unread from the review folder"
    KEPT = "it is in a folder of yours"
    READ = "you read it and kept it"
    LET_STAND = "you left it where it was put"

    @property
    def firm(self) -> bool:
        return self in _FIRM

    @property
    def corrects(self) -> bool:
        return self in (Cause.JUNKED, Cause.RESCUED, Cause.REFILED)


_FIRM = frozenset({Cause.JUNKED, Cause.RESCUED, Cause.MARKED, Cause.FILED, Cause.REFILED, Cause.TRAINED})


class Teaching(NamedTuple):
    task: Task
    label: str
    cause: Cause


class Outcome(NamedTuple):
    message: Message
    teachings: Sequence[Teaching] = ()


@dataclass(frozen=True, slots=True)
class Circumstances:
    now: float
    settle_seconds: float
    is_gmail: bool = False
    is_sorting: bool = False


def resting_copies(copies: Sequence[Copy], is_gmail: bool) -> list[Copy]:
    """The copies that say what the user thinks of a message."""
    live = [copy for copy in copies if copy.live and not copy.left_behind]
    if is_gmail and any(copy.role not in (Role.OWN, Role.ALL_MAIL) for copy in live):
        # A label or All Mail is only a resting place once the message has left the other folders.
        return [copy for copy in live if copy.role is Role.WATCHED or copy.role in _SET_ASIDE]
    resting = [copy for copy in live if copy.role in (Role.WATCHED, Role.OWN, *_SET_ASIDE)]
    return resting or [copy for copy in live if copy.role is Role.ALL_MAIL]


def resting_place(tracked: Tracked, is_gmail: bool) -> Copy | None:
    """The copy that stands for the message. None if there is none, or if its copies disagree."""
    resting = resting_copies(tracked.copies, is_gmail)
    if len(resting) == 1:
        return resting[0]
    if len({Role.OWN if copy.role in _GOOD else copy.role for copy in resting}) != 1:
        return None
    home, uid = tracked.message.home, tracked.message.home_uid
    return min(
        resting, key=lambda copy: (copy.folder != home, copy.uid != uid, copy.role is not Role.WATCHED)
    )


def was_sent(tracked: Tracked) -> bool:
    """Whether its recipients are correspondents. Mail that was received stays so if it is put in Sent."""
    was_received = tracked.message.rest in (Role.WATCHED, *_SET_ASIDE)
    return not was_received and any(copy.live and copy.role is Role.SENT for copy in tracked.copies)


def reconsider(tracked: Tracked, at: Circumstances) -> Outcome:
    before = tracked.message
    live = [copy for copy in tracked.copies if copy.live]
    message = before._replace(due=None, gone_at=None if live else before.gone_at or at.now)
    place = resting_place(tracked, at.is_gmail)
    if place is not None:
        outcome = _resting(message, place, live, at)
        # An original that is flagged as deleted shows a move that was made before the message was first seen.
        if before.rest is None and len(live) < len(tracked.copies):
            mover = Mover.USER if place.role is Role.WATCHED else Mover.NOBODY
            return outcome._replace(message=outcome.message._replace(is_new=False, placed_by=mover))
        return outcome
    if resting_copies(live, at.is_gmail):
        return Outcome(message._replace(is_new=False, rest=before.rest or Role.IGNORED))
    return _away(message, live)


def _marks(copies: Sequence[Copy]) -> int:
    marks = 0
    for copy in copies:
        marks |= copy.flags & MARKS
    return marks


def _away(message: Message, live: Sequence[Copy]) -> Outcome:
    """It is in Trash, Sent or Snoozed, or nowhere."""
    if message.rest in (None, Role.DRAFTS) and any(copy.role is Role.SENT for copy in live):
        return Outcome(message._replace(rest=Role.SENT))
    trashed = [copy for copy in live if copy.role is Role.TRASH]
    teachings = []
    if _marks(trashed) & ~message.marks and message.rest not in (Role.SPAM, Role.SENT):
        teachings.append(Teaching(Task.SPAM, Label.HAM, Cause.MARKED))
    elif message.rest is Role.REVIEW and trashed and not any(copy.flags & SEEN for copy in trashed):
        teachings.append(Teaching(Task.SPAM, Label.SPAM, Cause.DISCARDED))
    passing = next((c.role for c in live if c.role in (Role.DRAFTS, Role.SNOOZED)), Role.TRASH)
    return Outcome(
        message._replace(
            rest=message.rest or passing,
            # A renumbered folder's mail is missing only until it is recognised again.
            is_new=message.is_new and not live and message.home_uid is None,
            marks=message.marks | _marks(trashed),
        ),
        teachings,
    )


def _resting(before: Message, place: Copy, live: Sequence[Copy], at: Circumstances) -> Outcome:
    is_first = before.rest is None
    stayed = before.home == place.folder and before.home_uid in (None, place.uid)
    # Copies that disagreed from the start leave no place to have been moved from.
    moved = not (is_first or stayed or before.rest is Role.IGNORED)
    message = before._replace(
        rest=place.role,
        home=place.folder,
        home_uid=place.uid,
        placed_by=Mover.USER if moved else before.placed_by,
        placed_at=before.placed_at if stayed else at.now,
        is_new=(place.fresh if is_first else before.is_new and stayed)
        and place.role is Role.WATCHED
        and not place.flags & (SEEN | MARKS),
        marks=_marks(live),
    )
    cause = _act(before, message, moved)
    due = None
    if cause is None:
        cause, due = _presumption(message, place, at)
    teachings = []
    if cause is not None and not (cause is Cause.LET_STAND and place.role in _GOOD):
        is_spam = cause in (Cause.JUNKED, Cause.FOUND_IN_SPAM, Cause.LET_STAND)
        teachings.append(Teaching(Task.SPAM, Label.SPAM if is_spam else Label.HAM, cause))
    if at.is_sorting and place.role in _GOOD and (filing := _filing(before, message, place, moved, cause)):
        teachings.append(filing)
    is_good = before.settled or cause in (Cause.RESCUED, Cause.MARKED, Cause.KEPT, Cause.READ)
    return Outcome(message._replace(due=due, settled=is_good and place.role in _GOOD), teachings)


def _act(before: Message, message: Message, moved: bool) -> Cause | None:
    if message.rest is Role.SPAM:
        return Cause.JUNKED if moved and before.rest is not Role.SPAM else None
    if moved and before.rest in _SET_ASIDE and message.rest in _GOOD:
        return Cause.RESCUED
    return Cause.MARKED if message.marks & ~before.marks else None


def _presumption(message: Message, place: Copy, at: Circumstances) -> tuple[Cause | None, float | None]:
    """What its place suggests now, or else when it will."""
    if place.role is Role.WATCHED:
        if not place.flags & SEEN:
            return None, None
        cause, due = Cause.READ, message.received + at.settle_seconds
    elif message.placed_by is Mover.MAILSIFT:
        cause, due = Cause.LET_STAND, message.placed_at + LET_STAND
    elif place.role in _GOOD:
        # After state is lost, the old review folder passes for the user's, and it is full of spam.
        return None if place.path in REVIEW_NAMES else Cause.KEPT, None
    else:
        is_found = place.role is Role.SPAM and message.placed_by is Mover.NOBODY
        return Cause.FOUND_IN_SPAM if is_found else None, None
    return (cause, None) if due <= at.now else (None, due)


def _filing(
    before: Message, message: Message, place: Copy, moved: bool, cause: Cause | None
) -> Teaching | None:
    label = STAY if place.role is Role.WATCHED else place.path
    if moved and before.rest in (Role.OWN, Role.ALL_MAIL):
        return Teaching(Task.FILING, label, Cause.REFILED)
    if place.role is Role.WATCHED:
        # Recent mail may only be waiting to be filed.
        is_kept = cause is Cause.READ or (place.flags & SEEN and not place.fresh and not moved)
        return Teaching(Task.FILING, label, Cause.READ) if is_kept else None
    if message.placed_by is Mover.MAILSIFT:
        return Teaching(Task.FILING, label, cause) if cause is Cause.LET_STAND else None
    return Teaching(Task.FILING, label, Cause.FILED if moved else Cause.KEPT)


def replaces(cause: Cause, label: str, old_cause: Cause | None, old_label: str | None) -> bool:
    """Whether a lesson changes what is held for a message."""
    if old_cause is None or (old_cause is Cause.LET_STAND and cause is not Cause.LET_STAND):
        return True
    if cause is Cause.LET_STAND or (old_cause.firm and not cause.firm):
        return False
    return label != old_label or cause.corrects or (cause.firm and not old_cause.firm)

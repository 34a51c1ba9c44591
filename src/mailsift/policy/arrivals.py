"""Whether a UID that has appeared is new mail, or a message already known."""

from collections.abc import Collection, Sequence
from enum import Enum, auto

from mailsift.mailbox import Role
from mailsift.policy.tracked import DAY, FOUND_AT_FIRST_RUN, HOUR, Copy, Message, Tracked

# Mail fetched from another server can carry the time of its first delivery.
LATE_DELIVERY = 2 * DAY
# A client that moves by APPEND may delete the original first, but not this much earlier.
LONGEST_MOVE = HOUR


class Stranger(Enum):
    """An arrival that joins no known message."""

    NEW = auto()
    RETURNED = auto()  # Seen long ago: not new mail, and no move either.
    UNDECIDED = auto()  # A second delivery, unless the original is about to be deleted.


def earliest_delivery(first_run: float, last_look: float | None) -> int:
    """Mail dated before this was imported or restored, not delivered."""
    return int(max(first_run - 1, (last_look or 0) - LATE_DELIVERY))


def first_rest(arrival: Copy, stranger: Stranger) -> Role | None:
    """What must be on record at once, in case the cycle stops and the user moves it before the next."""
    if stranger is Stranger.RETURNED:
        return Role.IGNORED
    is_found = arrival.listed_at == FOUND_AT_FIRST_RUN  # Its other copies may yet disagree.
    return arrival.role if arrival.role in (Role.SPAM, Role.REVIEW) and not is_found else None


def telling_copies(tracked: Tracked) -> list[Copy]:
    return [c for c in tracked.copies if c.live and not c.left_behind and c.role is not Role.ALL_MAIL]


def match_arrival(
    arrival: Copy, alike: Sequence[Tracked], moving: Collection[int], now: float, patience: float
) -> Message | Stranger:
    """Choose among the messages with the arrival's identity. `moving` holds those with an open intent."""
    could_be_delivery = arrival.fresh and arrival.role is Role.WATCHED

    def same_date(tracked: Tracked) -> bool:
        return arrival.received in (tracked.message.received, *(c.received for c in tracked.copies))

    def is_there(tracked: Tracked) -> bool:
        return any(copy.folder == arrival.folder for copy in telling_copies(tracked))

    def closeness(tracked: Tracked) -> tuple[bool, bool, bool]:
        return not same_date(tracked), is_there(tracked), tracked.message.home != arrival.folder

    alike = sorted(alike, key=closeness)
    lost = [tracked for tracked in alike if not telling_copies(tracked)]
    for tracked in alike:
        if same_date(tracked) and (
            tracked in lost or (tracked.message.id in moving and not is_there(tracked))
        ):
            return tracked.message
    for tracked in lost:
        if not could_be_delivery or now - (tracked.message.gone_at or now) < LONGEST_MOVE:
            return tracked.message
    present = [tracked for tracked in alike if tracked not in lost]
    elsewhere = [t for t in present if not is_there(t) or t.message.home not in (None, arrival.folder)]
    for tracked in present:
        if tracked.message.id in moving and same_date(tracked):
            return tracked.message
    for tracked in elsewhere:
        # COPY keeps the date, and a delivery does not.
        if same_date(tracked) or not could_be_delivery:
            return tracked.message
    if elsewhere and now < arrival.listed_at + patience:
        return Stranger.UNDECIDED
    return Stranger.RETURNED if lost and not present else Stranger.NEW

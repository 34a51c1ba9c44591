"""Finds out which message each new UID is a copy of."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from mailsift.mailbox import Role
from mailsift.policy.arrivals import Stranger, first_rest, match_arrival, telling_copies
from mailsift.policy.tracked import FOUND_AT_FIRST_RUN, Copy, Tracked
from mailsift.service.steps.download import GMAIL_WAITING, download, is_urgent, may_download
from mailsift.service.steps.job import Job

# Of the mail found at the first run, the newest of each role is downloaded, in this order. The rest is known
# by its date and size until it matters. Far more spam is read than is learned, so that a rescue by
# APPEND, which may change the date, is recognised.
READ_AT_FIRST = {
    Role.REVIEW: 20_000,
    Role.SPAM: 20_000,
    Role.WATCHED: 2000,
    Role.OWN: 5000,
    Role.SNOOZED: 1000,
    Role.TRASH: 1000,
    Role.SENT: 0,
    Role.DRAFTS: 0,
    Role.ALL_MAIL: 5000,
}
_ORDER = {role: rank for rank, role in enumerate(READ_AT_FIRST)}
# After this many cycles, a message that the server will not send is left alone.
MOST_ATTEMPTS = 3


@dataclass(slots=True)
class Identifier:
    job: Job
    patience: float  # How long a second copy waits for the first to be deleted.
    undecided_until: float | None = None
    doubtful_folders: set[int] = field(
        default_factory=set
    )  # A copy in each may have been flagged as deleted.
    is_complete: bool = True
    _moving: set[int] = field(default_factory=set)

    def run(self) -> None:
        job, messages = self.job, self.job.state.messages
        arrivals = messages.unidentified()
        if not arrivals:
            return
        self._moving = job.state.intents.messages()
        wanted, echoes = self._without_download(self._without_own_moves(arrivals))
        wanted.sort(key=lambda copy: (_ORDER[copy.role], copy.folder, copy.fresh, copy.uid))
        missing = set(wanted)
        with job.progress("Reading mail", len(wanted)) as advance, closing(download(job, wanted)) as batches:
            for batch in batches:
                with job.state.transaction():
                    for copy, digest in batch:
                        missing.remove(copy)
                        self._place(copy, digest)
                advance(len(batch))
        with job.state.transaction():
            for copy in missing:
                self._give_up_on(copy)
            for copy in echoes:
                self.is_complete &= self._join_by_gmail_id(copy)

    def _without_own_moves(self, arrivals: list[Copy]) -> list[Copy]:
        """A confirmed move of mailsift's is known at its target by date and size, with no second download."""
        state = self.job.state
        if not (awaited := state.messages.awaited()):
            return arrivals
        stamps = [(copy.folder, copy.received, copy.size) for copy in arrivals]
        counts, others = Counter(stamps), []
        with state.transaction():
            for copy, stamp in zip(arrivals, stamps, strict=True):
                if counts[stamp] == 1 and stamp in awaited and awaited[stamp] not in self._moving:
                    state.messages.attach(copy, awaited[stamp])
                else:
                    others.append(copy)
        return others

    def _without_download(self, arrivals: list[Copy]) -> tuple[list[Copy], list[Copy]]:
        """Settle what needs no download. Return what does, and other labels of those same Gmail messages."""
        state = self.job.state
        arrivals.sort(key=lambda copy: (_ORDER[copy.role], -copy.received, -copy.uid))
        has_stamps = state.messages.has_undownloaded()
        wanted, echoes, gmail_ids = [], [], set()
        counts = Counter[Role]()
        for batch in self.job.batches(arrivals):
            with state.transaction():
                for copy in batch:
                    is_found = copy.listed_at == FOUND_AT_FIRST_RUN
                    if copy.gmail_id is not None and copy.gmail_id in gmail_ids:
                        echoes.append(copy)
                    elif self._join_by_gmail_id(copy) or (
                        has_stamps and not is_found and self._join_by_stamp(copy)
                    ):
                        pass
                    elif copy.role is Role.DRAFTS or (
                        is_found and counts[copy.role] >= READ_AT_FIRST[copy.role]
                    ):
                        state.messages.add(copy, None)
                    else:
                        counts[copy.role] += 1
                        wanted.append(copy)
                        gmail_ids.add(copy.gmail_id)
        return wanted, echoes

    def _join_by_gmail_id(self, copy: Copy) -> bool:
        message = None if copy.gmail_id is None else self.job.state.messages.with_gmail_id(copy.gmail_id)
        if message is not None:
            self.job.state.messages.attach(copy, message)
        return message is not None

    def _join_by_stamp(self, copy: Copy) -> bool:
        """Old mail that was never downloaded keeps its date and size when it is moved or renumbered."""
        if copy.gmail_id is not None or (copy.fresh and copy.role is Role.WATCHED):
            return False
        alike = self.job.state.messages.undownloaded_like(copy)
        return bool(alike) and self._join(copy, alike) is None

    def _join(self, copy: Copy, alike: Sequence[Tracked]) -> Stranger | None:
        match = match_arrival(copy, alike, self._moving, self.job.clock.now(), self.patience)
        others = {other.folder for tracked in alike for other in telling_copies(tracked)} - {copy.folder}
        self.doubtful_folders |= others
        if match is Stranger.NEW and others & self.job.unseen_folders:
            return Stranger.UNDECIDED
        if isinstance(match, Stranger):
            return match
        self.job.state.messages.attach(copy, match.id)
        return None

    def _place(self, copy: Copy, digest: bytes) -> None:
        messages = self.job.state.messages
        alike = messages.with_digest(digest)
        stranger = self._join(copy, alike) if alike else Stranger.NEW
        if stranger is Stranger.UNDECIDED:
            until = copy.listed_at + self.patience
            if until > self.job.clock.now():
                self.undecided_until = max(until, self.undecided_until or 0)
        elif stranger is not None:
            messages.add(copy, digest, first_rest(copy, stranger))

    def _give_up_on(self, copy: Copy) -> None:
        job = self.job
        if not may_download(job, urgent=is_urgent(copy)):
            job.note(GMAIL_WAITING)
        elif (
            copy.folder not in job.unseen_folders and job.state.messages.count_failure(copy) >= MOST_ATTEMPTS
        ):
            job.log.warning("the server will not send message %d of %s; it stays there", copy.uid, copy.path)
            job.state.messages.add(copy, None, Role.IGNORED)
            return
        self.is_complete = False

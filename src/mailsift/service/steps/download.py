"""Downloads mail, and keeps its extract."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby

from mailsift.mail import Extract
from mailsift.mailbox import Download, Listing, Role
from mailsift.policy.tracked import DAY, Copy, Tracked
from mailsift.service.readers import read_batches
from mailsift.service.steps.job import Job

# Google locks an account out at 2,500 MB a day, and the user's own clients need their share.
GMAIL_DAILY_BYTES = 1_500_000_000
# Kept free for new mail, which must be sorted even while old mail waits for tomorrow.
GMAIL_RESERVE_BYTES = 500_000_000
GMAIL_WAITING = "Gmail limits downloads for each day; mailsift will read the rest of the mail tomorrow"


def _spent(job: Job) -> dict[str, int]:
    """Bytes by the hour, over the last day."""
    spent: dict[str, int] = job.state.facts.get("downloaded", {})
    return {hour: size for hour, size in spent.items() if int(hour) * 3600 + 3600 > job.clock.now() - DAY}


def may_download(job: Job, *, urgent: bool) -> bool:
    budget = GMAIL_DAILY_BYTES - (0 if urgent else GMAIL_RESERVE_BYTES)
    return not job.mailbox.traits.is_gmail or sum(_spent(job).values()) < budget


def is_urgent(copy: Copy) -> bool:
    return copy.role is Role.REVIEW or (copy.fresh and copy.role in (Role.WATCHED, Role.SPAM))


def download(job: Job, copies: Sequence[Copy]) -> Generator[list[tuple[Copy, bytes]], None, None]:
    """Yield batches of copies with their digests, once their text is stored."""
    with closing(read_batches(_fetched(job, copies), len(copies))) as batches:
        for fetched, readings in batches:
            job.remember({reading.digest: reading.extract for reading in readings})
            with job.state.transaction():
                job.state.extracts.put(((each.digest, each.packed) for each in readings), job.clock.now())
            yield [(copy, reading.digest) for copy, reading in zip(fetched, readings, strict=True)]


def _fetched(job: Job, copies: Iterable[Copy]) -> Iterator[tuple[list[Copy], list[Download]]]:
    for (folder_id, urgent), group in groupby(copies, key=lambda copy: (copy.folder, is_urgent(copy))):
        folder = job.state.folders.get(folder_id)
        if folder is None or folder.status is None or folder_id in job.unseen_folders:
            continue
        by_uid = {copy.uid: copy for copy in group}
        listings = [Listing(copy.uid, copy.flags, copy.received, copy.size) for copy in by_uid.values()]
        if not may_download(job, urgent=urgent):
            continue
        with job.despite_folder_errors(folder_id):
            for batch in job.mailbox.download(folder.name, folder.status.uidvalidity, listings):
                job.pulse()
                _spend(job, sum(max(len(message.start), len(message.content)) for message in batch))
                yield [by_uid[message.uid] for message in batch], batch
                if not may_download(job, urgent=urgent):
                    break


def _spend(job: Job, size: int) -> None:
    if job.mailbox.traits.is_gmail:
        spent, hour = _spent(job), str(int(job.clock.now() // 3600))
        job.state.facts.set("downloaded", spent | {hour: spent.get(hour, 0) + size})


def read(job: Job, messages: Sequence[Tracked]) -> dict[int, tuple[bytes, Extract]]:
    """The digest and extract of each message that has one, downloading what is not at hand."""
    found: dict[int, tuple[bytes, Extract]] = {}
    owners: dict[Copy, int] = {}
    for message, copies in messages:
        if message.digest and (extract := job.extract(message.digest)):
            found[message.id] = message.digest, extract
        elif copies:
            owners[copies[0]] = message.id
    with closing(download(job, sorted(owners))) as batches:
        for copy, digest in chain.from_iterable(batches):
            job.state.messages.set_digest(owners[copy], digest)
            found[owners[copy]] = digest, job.extract(digest) or Extract()
    return found

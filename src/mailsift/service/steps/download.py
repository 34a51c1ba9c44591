"""Downloads mail, and keeps its extract."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from mailsift.mail import Extract
from mailsift.mailbox import Listing, Role
from mailsift.policy.tracked import DAY, Copy, Tracked
from mailsift.service.steps.job import Job
from mailsift.store.codec import pack
from mailsift.text.extract import extract_all
from mailsift.text.identity import identify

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


def download(job: Job, copies: Iterable[Copy]) -> Iterator[list[tuple[Copy, bytes]]]:
    """Yield batches of copies with their digests, once their text is stored."""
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
                digests = [identify(message.start) for message in batch]
                unread = {
                    d: m.content for d, m in zip(digests, batch, strict=True) if not job.state.extracts.has(d)
                }
                extracts = dict(zip(unread, extract_all(list(unread.values())), strict=True))
                job.remember(extracts)
                packed = [(digest, pack(extract)) for digest, extract in extracts.items()]
                with job.state.transaction():
                    job.state.extracts.put(packed, job.clock.now())
                    _spend(job, sum(max(len(m.start), len(m.content)) for m in batch))
                yield [(by_uid[m.uid], digest) for m, digest in zip(batch, digests, strict=True)]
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
    for batch in download(job, sorted(owners)):
        with job.state.transaction():
            for copy, digest in batch:
                job.state.messages.set_digest(owners[copy], digest)
                found[owners[copy]] = digest, job.extract(digest) or Extract()
    return found

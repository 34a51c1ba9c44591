"""Considers each message whose copies have changed, and queues what it teaches."""

from mailsift.mailbox import Role
from mailsift.policy.lessons import Cause, Circumstances, reconsider, was_sent
from mailsift.policy.tracked import DAY, Tracked
from mailsift.service.steps.job import Job
from mailsift.service.steps.renames import possible_heirs
from mailsift.store.queue import Queued

_SURE_ON_GMAIL = (Role.WATCHED, Role.SPAM, Role.REVIEW)


def settle(job: Job, *, is_steady: bool) -> None:
    """Unless `is_steady`, a Gmail message that shows only under a label may be in the middle of a move."""
    state, account = job.state, job.account
    at = Circumstances(
        job.clock.now(),
        account.learning.settle_days * DAY,
        job.mailbox.traits.is_gmail,
        is_sorting=bool(account.folders.sort),
    )
    undecided = possible_heirs(job)
    moving = state.intents.messages()
    for ids in job.batches([id for id in state.messages.due(at.now) if id not in moving]):
        with state.transaction():
            braked = state.queue.braked()
            messages, lessons = [], []
            for tracked in state.messages.get(ids):
                if any(copy.folder in undecided for copy in tracked.copies):
                    continue
                if not (is_steady or _is_surely_placed(tracked)):
                    continue
                message, teachings = reconsider(tracked, at)
                causes = {teaching.cause for teaching in teachings}
                if message.id in braked and Cause.RESCUED in causes:
                    state.queue.withdraw(message.id)
                elif message.id not in braked:
                    lessons += [Queued(message.id, teaching) for teaching in teachings]
                if Cause.RESCUED in causes:
                    state.queue.forgive_slip(message.id)
                elif Cause.JUNKED in causes and tracked.message.settled:
                    state.queue.note_slip(message.id, at.now)
                if was_sent(tracked):
                    state.correspondents.note_sent(message.id, message.received)
                messages.append(message)
            state.messages.save(messages)
            state.queue.add(lessons)


def _is_surely_placed(tracked: Tracked) -> bool:
    return any(copy.role in _SURE_ON_GMAIL for copy in tracked.copies)

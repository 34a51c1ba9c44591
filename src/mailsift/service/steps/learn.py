"""Teaches the queued lessons."""

from collections import Counter
from collections.abc import Sequence

from mailsift.mail import Extract, Label, Verdict
from mailsift.policy.authentication import Authenticity, topmost_server
from mailsift.policy.brake import BRAKE_WINDOW, brake_advice, to_brake
from mailsift.policy.lessons import Cause
from mailsift.policy.moves import Action
from mailsift.policy.tracked import Task, Tracked
from mailsift.service.judge import Judge
from mailsift.service.steps.download import GMAIL_WAITING, may_download, read
from mailsift.service.steps.job import Job
from mailsift.service.teacher import Offer, teach
from mailsift.store.history import Event
from mailsift.store.queue import Queued

# Of each label, in one cycle. More makes the first run longer and the models no better.
MOST_AT_ONCE = {Task.SPAM: 5000, Task.FILING: 1000}
MOST_SENT_AT_ONCE = 5000

_PRESUMED_GOOD = (Cause.KEPT, Cause.READ)
_OVERTURNED = {
    Cause.JUNKED: (Action.KEPT, Action.RELEASED, Action.FILED),
    Cause.RESCUED: (Action.JUNKED, Action.HELD),
    Cause.REFILED: (Action.FILED,),
}
# Beyond this, lessons that the user did not give one by one are logged as a count.
_MOST_LOGGED = 20


def learn(job: Job) -> None:
    state = job.state
    _read_sent(job)
    if not state.queue.is_empty():
        _learn_queued(job)
    state.facts.change("has_learned", True)


def _learn_queued(job: Job) -> None:
    state = job.state
    with state.transaction():
        _apply_brake(job)
        for task, count in MOST_AT_ONCE.items():
            state.queue.keep_newest(task, count)
    lessons = state.queue.ready()
    # An inbox can hold spam that was read, so it is learned last, by a model that may refuse it.
    from_inbox = {lesson.message for lesson in lessons if lesson.teaching.cause is Cause.READ}
    with job.progress("Learning", len(lessons)) as advance:
        for is_last in (False, True):
            if some := [lesson for lesson in lessons if (lesson.message in from_inbox) is is_last]:
                _learn_together(job, some)
                advance(len(some))
        job.models.refresh()


def _read_sent(job: Job) -> None:
    state = job.state
    for ids in job.batches(state.correspondents.unread_sent(MOST_SENT_AT_ONCE)):
        messages = state.messages.get(ids)
        texts = read(job, messages)
        with state.transaction():
            for tracked in messages:
                _, extract = texts.get(tracked.message.id, (b"", Extract()))
                if tracked.message.id in texts or not _may_come_later(job, tracked):
                    # Gmail files received mail under Sent if its From is the user's, forged or not.
                    is_received = bool(extract.authentication) and job.mailbox.traits.is_gmail
                    state.correspondents.read_sent(tracked.message.id, Extract() if is_received else extract)


def _may_come_later(job: Job, tracked: Tracked) -> bool:
    if tracked.copies and not may_download(job, urgent=False):
        job.note(GMAIL_WAITING)
        return True
    return any(copy.folder in job.unseen_folders for copy in tracked.copies)


def _apply_brake(job: Job) -> None:
    state = job.state
    if slipped := to_brake(state.queue.slips_since(job.clock.now() - BRAKE_WINDOW)):
        # A client moves mail in pieces, and the first pieces may have been learned already.
        state.examples.take_back_junking(
            [t.message.digest for t in state.messages.get(slipped) if t.message.digest]
        )
        state.queue.brake(slipped)
        job.log.warning(brake_advice(len(state.queue.braked())))


def _learn_together(job: Job, lessons: Sequence[Queued]) -> None:
    """Vet all by the model as it stands, then store them at once, so that it is fitted once."""
    state, now, judge = job.state, job.clock.now(), job.judge()
    offers: dict[Offer, Event] = {}
    done: list[Queued] = []
    refused: set[int] = set()
    for batch in job.batches(lessons):
        messages = {tracked.message.id: tracked for tracked in state.messages.get(q.message for q in batch)}
        texts = read(job, list(messages.values()))
        done += [q for q in batch if q.message in texts or not _may_come_later(job, messages[q.message])]
        readable = [q for q in batch if q.message in texts and texts[q.message][1].readable]
        doubted = [q.message for q in readable if _is_doubted(job, q, texts[q.message][0])]
        refused |= _would_be_junked(job, judge, {message: texts[message][1] for message in doubted})
        for lesson in readable:
            digest, extract = texts[lesson.message]
            if lesson.message not in refused and (offer := _offer(judge, lesson, digest, extract)):
                offers[offer] = _event(job, lesson, digest, extract)
    with state.transaction():
        taken = [(offer, offers[offer]) for offer, _ in teach(state, list(offers), now)]
        if state.facts.get("has_learned"):  # What the first run finds is no news.
            state.history.add(event for offer, event in taken if offer.teaching.cause.firm)
        state.messages.unsettle(refused)
        state.queue.remove(done)
    _log(job, taken)


def _is_doubted(job: Job, lesson: Queued, digest: bytes) -> bool:
    return (
        lesson.teaching.cause in _PRESUMED_GOOD
        and job.state.examples.label_of(Task.SPAM, digest)[1] != Label.HAM
    )


def _would_be_junked(job: Job, judge: Judge, extracts: dict[int, Extract]) -> set[int]:
    if not extracts or any(job.models.spam().examples_needed().values()):
        return set()
    decisions = judge.decide(list(extracts.values()), filing=False)
    return {id for id, decision in zip(extracts, decisions, strict=True) if decision.verdict is Verdict.SPAM}


def _offer(judge: Judge, lesson: Queued, digest: bytes, extract: Extract) -> Offer | None:
    cause, sender = lesson.teaching.cause, None
    if cause in (Cause.FOUND_IN_SPAM, Cause.DISCARDED) and judge.standing(extract).trust:
        return None
    # A forgery says nothing of the address that it borrowed.
    if (
        cause in (Cause.JUNKED, Cause.RESCUED)
        and judge.standing(extract).authenticity is not Authenticity.FAILED
    ):
        sender = extract.sender or None
    return Offer(digest, lesson.teaching, topmost_server(extract), sender)


def _event(job: Job, lesson: Queued, digest: bytes, extract: Extract) -> Event:
    task, label, cause = lesson.teaching
    last = job.state.history.latest_move(lesson.message) if cause.corrects else None
    return Event(
        at=job.clock.now(),
        action=Action.LEARNED,
        verdict=label if task is Task.SPAM else None,
        probability=None,
        sender=extract.sender,
        subject=extract.subject,
        source=None,
        target=label if task is Task.FILING else None,
        reason=cause.value,
        message=lesson.message,
        digest=digest,
        corrected=_overturned(last.action, cause) if last else None,
    )


def _overturned(action: Action, cause: Cause) -> Action | None:
    if action not in _OVERTURNED[cause]:
        return None
    # Spam that was filed is missed spam, and no mistake of the filer's.
    return Action.KEPT if cause is Cause.JUNKED else action


def _log(job: Job, taken: Sequence[tuple[Offer, Event]]) -> None:
    in_bulk = Counter[str]()
    for offer, event in taken:
        task, label, cause = offer.teaching
        if cause is Cause.LET_STAND:
            continue
        if len(taken) <= _MOST_LOGGED or cause.corrects:
            what = label if task is Task.SPAM else f"folder {label}"
            job.log.info(
                'learned %s from %s "%s": %s', what, event.sender or "nobody", event.subject, event.reason
            )
        else:
            in_bulk[label if task is Task.SPAM else "folder"] += 1
    if in_bulk:
        job.log.info(
            "learned %s examples", " and ".join(f"{n:,} {label}" for label, n in sorted(in_bulk.items()))
        )

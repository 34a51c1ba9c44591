"""Plans the moves: new mail, old mail when asked, held mail that has become clear, and undo."""

from collections.abc import Callable, Iterator, Sequence

from mailsift.mail import Verdict
from mailsift.mailbox import Role
from mailsift.policy.lessons import resting_place
from mailsift.policy.moves import Action, Move, is_held
from mailsift.policy.roles import Layout
from mailsift.policy.tracked import Copy, Message, Mover
from mailsift.service.judge import Decision
from mailsift.service.steps.download import read
from mailsift.service.steps.job import Job

INBOX = "INBOX"


def _judged(
    job: Job, ids: Sequence[int], qualifies: Callable[[Message, Copy], bool]
) -> Iterator[tuple[Message, Copy, Decision]]:
    moving = job.state.intents.messages()
    messages = [tracked for tracked in job.state.messages.get(ids) if tracked.message.id not in moving]
    places = {
        tracked.message.id: place
        for tracked in messages
        if (place := resting_place(tracked, job.mailbox.traits.is_gmail))
        and place.folder not in job.unseen_folders
        # Only mail that has been considered since it last changed: the user may have moved it.
        and (place.folder, place.uid) == (tracked.message.home, tracked.message.home_uid)
        and qualifies(tracked.message, place)
    }
    texts = read(job, [tracked for tracked in messages if tracked.message.id in places])
    judged = [tracked.message for tracked in messages if tracked.message.id in texts]
    decisions = job.judge().decide([texts[message.id][1] for message in judged])
    for message, decision in zip(judged, decisions, strict=True):
        yield message._replace(digest=texts[message.id][0]), places[message.id], decision


def _move(message: Message, place: Copy, target: str, action: Action, decision: Decision) -> Move:
    reason = decision.reason
    if action is Action.FILED and decision.suggestion:
        reason = f"like the mail in that folder (confidence {decision.suggestion.confidence:.2f})"
    return Move(
        message.id, place.folder, place.uid, target, action, decision.verdict, decision.probability, reason
    )


def plan_sorting(
    job: Job, layout: Layout, ids: Sequence[int], qualifies: Callable[[Message, Copy], bool]
) -> list[Move]:
    """One entry for each message judged. Those that stay have the action `KEPT`."""
    own = {folder.path: folder.name for folder in job.state.folders.all() if folder.role is Role.OWN}
    moves = []
    for message, place, decision in _judged(job, ids, qualifies):
        if decision.verdict is Verdict.SPAM:
            target, action = layout.spam, Action.JUNKED
        elif decision.verdict is Verdict.UNSURE:
            target, action = layout.review, Action.HELD
        elif decision.folder in own:
            target, action = own[decision.folder], Action.FILED
        else:
            target, action = "", Action.KEPT
        moves.append(_move(message, place, target, action, decision))
    return moves


def plan_releases(job: Job, layout: Layout, ids: Sequence[int]) -> list[Move]:
    moves = []
    for message, place, decision in _judged(job, ids, is_held):
        if decision.verdict is Verdict.SPAM:
            moves.append(_move(message, place, layout.spam, Action.JUNKED, decision))
        elif decision.verdict is Verdict.HAM:
            moves.append(_move(message, place, _origin(job, message), Action.RELEASED, decision))
    return moves


def plan_undoing(job: Job, requests: dict[int, Action]) -> list[Move]:
    moves = []
    for tracked in job.state.messages.get(requests.keys() - job.state.intents.messages()):
        message, place = tracked.message, resting_place(tracked, job.mailbox.traits.is_gmail)
        if place and place.role is not Role.WATCHED and message.placed_by is Mover.MAILSIFT:
            target, action = _origin(job, message), requests[message.id]
            moves.append(Move(message.id, place.folder, place.uid, target, action, reason="you asked for it"))
    return moves


def _origin(job: Job, message: Message) -> str:
    folder = job.state.folders.get(job.state.messages.origin_of(message.id))
    return folder.name if folder else INBOX

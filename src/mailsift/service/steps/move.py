"""Makes moves, each after a durable intent, and settles those that were interrupted."""

from collections.abc import Collection, Sequence
from itertools import groupby

from mailsift.errors import FolderError
from mailsift.mail import Extract
from mailsift.mailbox import Role
from mailsift.policy.lessons import resting_copies
from mailsift.policy.moves import Action, Move, Recovery, after_move, original_of, recovery_of
from mailsift.policy.tracked import DELETED, Tracked
from mailsift.service.steps.job import Job
from mailsift.store.folders import KnownFolder
from mailsift.store.history import Event

# A server goes on with a command whose sender has died. It must be through before the outcome is judged.
IN_FLIGHT_SECONDS = 2.0
_TAKING_BACK = (Action.UNDONE, Action.RETURNED)


def events_of(job: Job, moves: Sequence[Move], messages: Sequence[Tracked] | None = None) -> list[Event]:
    state, now = job.state, job.clock.now()
    names = {folder.id: folder.name for folder in state.folders.all()}
    digests = {
        t.message.id: t.message.digest for t in messages or state.messages.get(m.message for m in moves)
    }
    events = []
    for message, source, _, target, action, verdict, probability, reason in moves:
        text = job.extract(digests[message]) or Extract()
        route = names.get(source), target or None
        events.append(
            Event(
                now,
                action,
                verdict,
                probability,
                text.sender,
                text.subject,
                *route,
                reason,
                message,
                digests[message],
            )
        )
    return events


def describe(event: Event) -> str:
    chance = "" if event.probability is None else f", spam probability {event.probability:.3f}"
    route = f"{event.source} -> {event.target}" if event.target else event.source
    return f'mail from {event.sender or "nobody"} "{event.subject}" ({route}{chance}): {event.reason}'


def keep(job: Job, kept: Sequence[Move]) -> None:
    if not kept:
        return
    events = events_of(job, kept)
    with job.state.transaction():
        job.state.messages.mark_judged([move.message for move in kept])
        job.state.history.add(events)
    for move, event in zip(kept, events, strict=True):
        (job.log.info if move.probability is None else job.log.debug)("kept %s", describe(event))


def make_moves(job: Job, moves: Sequence[Move]) -> list[Event]:
    """Return what was moved. A refusal leaves its intents open, to be settled by looking at the server."""
    state = job.state
    events: list[Event] = []
    if moves:
        state.db.verify()

    def route(move: Move) -> tuple[int, str]:
        return move.source, move.target

    for (source_id, target_name), group in groupby(sorted(moves, key=route), key=route):
        source, target = state.folders.get(source_id), state.folders.named(target_name)
        # Without a view of the target, a copy that landed there could not be told from one that did not.
        if source is None or target is None or target.status is None or target.id in job.unseen_folders:
            job.note(f"mail stays where it is until the folder {target_name!r} can be used")
            continue
        with job.despite_folder_errors():
            events += _move_between(job, source, target, list(group))
    return events


def _move_between(job: Job, source: KnownFolder, target: KnownFolder, moves: Sequence[Move]) -> list[Event]:
    state = job.state
    assert source.status is not None
    messages = state.messages.get(move.message for move in moves)
    places = {(move.source, move.uid) for move in moves}
    with state.transaction(durable=True):  # Or, after a crash, our move would pass for the user's.
        state.intents.open(moves, target.status, job.clock.now())
        resting = (
            c for tracked in messages for c in resting_copies(tracked.copies, job.mailbox.traits.is_gmail)
        )
        state.messages.leave_behind(copy for copy in resting if copy[:2] not in places)
    uids = [move.uid for move in moves if move.uid]
    try:
        moved = set(job.mailbox.move(source.name, source.status.uidvalidity, uids, target.name))
    except FolderError:
        state.intents.answered((move.message for move in moves), passed_over=False)
        raise
    with state.transaction():
        _forget_originals(job, source, moved)
        events = _record(job, [move for move in moves if move.uid in moved], target, messages)
        state.intents.answered((move.message for move in moves), passed_over=True)
    _log(job, events)
    return events


def _forget_originals(job: Job, source: KnownFolder, uids: Collection[int]) -> None:
    if job.mailbox.traits.has_move or job.mailbox.traits.has_uidplus:
        job.state.folders.drop(source.id, uids)
    else:
        job.state.folders.set_flags(source.id, dict.fromkeys(uids, DELETED))


def _record(
    job: Job, moves: Sequence[Move], target: KnownFolder | None, messages: Sequence[Tracked]
) -> list[Event]:
    state, now = job.state, job.clock.now()
    actions = {move.message: move.action for move in moves}
    moved = [tracked.message for tracked in messages if tracked.message.id in actions]
    home, role = (target.id, target.role) if target else (None, Role.IGNORED)
    state.messages.set_origins((m.home, m.id) for m in moved if m.rest is Role.WATCHED and m.home)
    state.messages.save([after_move(message, actions[message.id], home, role, now) for message in moved])
    events = events_of(job, moves, messages)
    state.history.add(events)
    state.intents.close(actions)
    state.intents.drop_undo_requests(m for m, action in actions.items() if action in _TAKING_BACK)
    return events


def _log(job: Job, events: Sequence[Event]) -> None:
    for event in events:
        verb = "moved back" if event.action in _TAKING_BACK else event.action
        job.log.info("%s %s", verb, describe(event))


def await_moves_in_flight(job: Job) -> None:
    if (latest := job.state.intents.latest_unanswered()) is not None:
        job.clock.sleep(min(IN_FLIGHT_SECONDS, max(0.0, latest + IN_FLIGHT_SECONDS - job.clock.now())))


def recover(job: Job) -> None:
    """Settle open intents by what the mirror now shows."""
    state, traits = job.state, job.mailbox.traits
    intents = state.intents.all()
    if not intents:
        return
    unclear = job.unseen_folders | state.messages.folders_with_unidentified()
    messages = {t.message.id: t for t in state.messages.get(intent.move.message for intent in intents)}
    cases: dict[tuple[Recovery, int, str], list[Move]] = {}
    for move, status_before, _, was_passed_over in intents:
        target = state.folders.named(move.target)
        if move.source in unclear or (target and target.id in unclear):
            continue
        status = target and target.status
        grew = not (status and status_before and status.uidnext and status[:2] == status_before[:2])
        grew = grew and not was_passed_over
        recovery = recovery_of(
            move, messages[move.message], target.id if target else None, grew, traits.has_move
        )
        cases.setdefault((recovery, move.source, move.target), []).append(move)
    for (recovery, source, target_name), moves in cases.items():
        with job.despite_folder_errors():
            _conclude(job, recovery, source, target_name, moves, [messages[move.message] for move in moves])


def _conclude(
    job: Job,
    recovery: Recovery,
    source_id: int,
    target: str,
    moves: Sequence[Move],
    messages: Sequence[Tracked],
) -> None:
    state, source, events = job.state, job.state.folders.get(source_id), []
    originals = [copy.uid for copy in map(original_of, moves, messages) if copy]
    if recovery is Recovery.COPIED and source and source.status:
        state.db.verify()
        job.mailbox.remove(source.name, source.status.uidvalidity, originals)
    with state.transaction():
        if recovery is Recovery.COPIED and source:
            _forget_originals(job, source, originals)
        if recovery in (Recovery.DONE, Recovery.COPIED):
            events = _record(job, moves, state.folders.named(target), messages)
        elif recovery is Recovery.UNKNOWABLE:
            state.messages.mark_judged([move.message for move in moves])
        state.intents.close(move.message for move in moves)
    _log(job, events)

"""One pass over an account: observe, learn, judge, move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from mailsift.config.settings import Account
from mailsift.mailbox import Mailbox, Role
from mailsift.policy.moves import Action, Move, is_backlog
from mailsift.policy.roles import Layout
from mailsift.policy.tracked import Task
from mailsift.service.housekeeping import keep_house
from mailsift.service.logs import account_log
from mailsift.service.models import Models, Trainer
from mailsift.service.steps import move, sort
from mailsift.service.steps.identify import Identifier
from mailsift.service.steps.job import Clock, Job, Progress, no_progress
from mailsift.service.steps.learn import MOST_AT_ONCE, learn
from mailsift.service.steps.observe import observe
from mailsift.service.steps.renames import follow_renames
from mailsift.service.steps.settle import settle
from mailsift.store.history import Event
from mailsift.store.state import State

# Each look can give cause for another: a rename, a flag to check, a Gmail label on the move.
MOST_LOOKS = 4
# The newest. A review folder that nobody empties must not make each lesson slower for ever.
MOST_HELD_RECONSIDERED = 2000


@dataclass(frozen=True, slots=True)
class Orders:
    dry_run: bool = False
    backlog: bool = False
    sort: bool = True  # False only learns, and carries out `undo`.
    all_flags: bool = False  # Where the server cannot say which flags changed, read them all.
    housekeeping: bool = False
    patience: float = 2.0  # How long a second copy of a message waits for the first to be deleted.


@dataclass(slots=True)
class Report:
    moved: list[Event] = field(default_factory=list)  # In a dry run, what would have been.
    kept: int = 0
    problems: list[str] = field(default_factory=list)
    is_blocked: bool = False  # A problem keeps new mail from being sorted.
    again_at: float | None = None  # When something that had to wait can be decided.


@dataclass(slots=True)
class Cycle:
    """The caller holds the account's post."""

    account: Account
    state: State
    mailbox: Mailbox
    clock: Clock = field(default_factory=Clock)
    progress: Progress = no_progress
    pulse: Callable[[], None] = lambda: None
    trainer: Trainer | None = None

    def run(self, orders: Orders = Orders()) -> Report:
        models = Models(self.state, self.account, self.trainer)
        log = account_log(self.account.name)
        job = Job(self.account, self.state, self.mailbox, models, self.clock, log, self.progress, self.pulse)
        report = Report(problems=job.problems)
        move.await_moves_in_flight(job)
        layout = _catch_up(job, orders, report)
        if not orders.dry_run and _undo(job, report):
            layout = _catch_up(job, orders, report)
        if orders.sort:
            _sort(job, orders, layout, report)
            report.is_blocked = bool(job.problems) and _is_blocked(job, orders)
        if orders.housekeeping:
            keep_house(self.state, models, self.clock.now())
        return report

    def run_through(self, orders: Orders = Orders()) -> Report:
        """Run, and once more if something had to wait."""
        report = self.run(orders)
        if report.again_at is not None:
            self.clock.sleep(max(0.0, report.again_at - self.clock.now()))
            first, report = report, self.run(orders)
            if not orders.dry_run:
                report.moved[:0] = first.moved
                report.kept += first.kept
        return report


def _catch_up(job: Job, orders: Orders, report: Report) -> Layout:
    """See what the user has done, and learn from it."""
    recheck: set[int] = set()
    is_steady = True
    for look in range(MOST_LOOKS):
        survey = observe(
            job, may_create=not orders.dry_run, all_flags=orders.all_flags and not look, recheck=recheck
        )
        identifier = Identifier(job, orders.patience)
        identifier.run()
        has_renames = follow_renames(job)
        recheck = {id for id in identifier.doubtful_folders - recheck if _hides_flags(job, id)}
        if job.mailbox.traits.is_gmail:
            is_steady = identifier.is_complete and not job.unseen_folders and not survey.changed
        if not (has_renames or recheck or (survey.changed and not is_steady)):
            break
    report.again_at = identifier.undecided_until
    if not orders.dry_run:
        move.recover(job)
    _revisit_for_new_settings(job)
    settle(job, is_steady=is_steady)
    learn(job)
    return survey.layout


def _is_blocked(job: Job, orders: Orders) -> bool:
    watched = {folder.id for folder in job.state.folders.all() if folder.role is Role.WATCHED}
    return watched <= job.unseen_folders or (not orders.dry_run and bool(job.state.messages.new()))


def _hides_flags(job: Job, folder_id: int) -> bool:
    folder = job.state.folders.get(folder_id)
    return bool(folder and folder.status and folder.status.modseq is None)


def _revisit_for_new_settings(job: Job) -> None:
    """Mail that taught nothing under the old settings may teach something now."""
    state, account = job.state, job.account
    settings = repr((account.folders.sort, account.learning))
    if state.facts.get("learning_settings") != settings:
        with state.transaction():
            for folder in state.folders.all():
                if folder.role in (Role.WATCHED, Role.OWN, Role.ALL_MAIL):
                    state.folders.revisit(folder.id, MOST_AT_ONCE[Task.FILING])
            state.facts.set("learning_settings", settings)


def _undo(job: Job, report: Report) -> bool:
    requests = job.state.intents.undo_requests()
    if requests:
        report.moved += move.make_moves(job, sort.plan_undoing(job, requests))
        job.state.intents.drop_undo_requests(requests)
    return bool(requests)


def _sort(job: Job, orders: Orders, layout: Layout, report: Report) -> None:
    state, account = job.state, job.account

    def carry_out(plan: Sequence[Move]) -> None:
        moves = [entry for entry in plan if entry.action is not Action.KEPT]
        kept = [entry for entry in plan if entry.action is Action.KEPT]
        report.kept += len(kept)
        if orders.dry_run:
            report.moved += move.events_of(job, moves)
        else:
            report.moved += move.make_moves(job, moves)
            move.keep(job, kept)

    new = state.messages.new()
    for ids in job.batches(new):
        carry_out(sort.plan_sorting(job, layout, ids, lambda message, _: message.is_new))
    if orders.backlog:
        old = sorted(set(state.messages.untouched_in(Role.WATCHED)).difference(new))
        with job.progress("Sorting old mail", len(old)) as advance:
            for ids in job.batches(old):
                carry_out(sort.plan_sorting(job, layout, ids, is_backlog))
                advance(len(ids))
    grounds = repr((state.examples.revision(Task.SPAM), account.thresholds, account.model, account.rules))
    grounds += repr(state.correspondents.latest_sent())
    if state.facts.get("held_mail_judged_on") != grounds:
        problems = len(job.problems)
        for ids in job.batches(state.messages.untouched_in(Role.REVIEW)[-MOST_HELD_RECONSIDERED:]):
            carry_out(sort.plan_releases(job, layout, ids))
        if not (
            orders.dry_run or job.unseen_folders or state.intents.messages() or len(job.problems) > problems
        ):
            state.facts.set("held_mail_judged_on", grounds)

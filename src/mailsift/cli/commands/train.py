"""`mailsift train`: lessons from mail in files."""

from collections import deque
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import click

from mailsift.cli.bulk import in_batches, note
from mailsift.cli.context import account_option, one_account
from mailsift.cli.output import progress
from mailsift.config.settings import Account
from mailsift.errors import InputError
from mailsift.mail import STAY, Label, shortfall_in_words
from mailsift.mailbox import Traits
from mailsift.policy.roles import as_paths, matches
from mailsift.policy.tracked import Task
from mailsift.printable import printable
from mailsift.service.housekeeping import MOST_EXAMPLES
from mailsift.service.models import Models
from mailsift.service.teacher import Prepared, Tally, prepare, teach_files
from mailsift.sources.files import STDIN, Message, find_mail
from mailsift.store.state import State, open_state

# A running daemon waits for each transaction, so each is short.
LESSONS_IN_A_TRANSACTION = 2000

_PATH = click.Path(readable=False, allow_dash=True)


class Heap(NamedTuple):
    """All the mail that was given one label."""

    task: Task
    label: str
    paths: Sequence[str]

    @property
    def title(self) -> str:
        return self.label if self.task is Task.SPAM else f"folder {printable(self.label)}"


@click.command("train")
@click.option("--spam", multiple=True, type=_PATH, metavar="PATH", help="Mail to learn as spam.")
@click.option("--ham", multiple=True, type=_PATH, metavar="PATH", help="Mail to learn as good mail.")
@click.option(
    "--folder",
    "folders",
    multiple=True,
    type=(str, _PATH),
    metavar="NAME PATH",
    help=f"Mail that belongs in this folder of folders.sort, or in {STAY} if it is not to be filed.",
)
@account_option
def command(
    spam: tuple[str, ...],
    ham: tuple[str, ...],
    folders: tuple[tuple[str, str], ...],
    account_name: str | None,
) -> None:
    """Learn from mail in files, without a server.

    PATH is an mbox file, a Maildir, a folder of .eml files, one message, or - for standard input. Each
    option may be repeated. Mail that is given again changes nothing, unless it has the other label, which
    then replaces the first.
    """
    heaps = _heaps(spam, ham, folders)
    account = one_account(account_name)
    with open_state(account.state_dir) as state:
        # All is read first, so that a wrong path leaves nothing half learned.
        mail = [_read(heap) for heap in heaps]
        models = Models(state, account)
        with progress("Learning", sum(map(len, mail))) as advance:
            tallies = []
            for heap, messages in zip(heaps, mail, strict=True):
                tallies.append(_teach(state, heap.task, _stored_label(heap, state, account), messages))
                advance(len(messages))
        mail.clear()
        with progress("Fitting the model", None):
            models.refresh()
        for heap, tally in zip(heaps, tallies, strict=True):
            click.echo(f"{heap.title}: {_describe(tally)}")
        counts = state.examples.counts(Task.SPAM)
        if spam or ham:
            click.echo(
                f"It now knows {counts.get(Label.SPAM, 0):,} spam and {counts.get(Label.HAM, 0):,} ham."
            )
            if wanted := shortfall_in_words(models.spam().examples_needed()):
                click.echo(f"It junks nothing until it has learned {wanted}.")


def _heaps(spam: Sequence[str], ham: Sequence[str], folders: Sequence[tuple[str, str]]) -> list[Heap]:
    # Ham comes after spam, so mail that is given as both is not hidden.
    heaps = [
        Heap(Task.SPAM, label, paths) for label, paths in ((Label.SPAM, spam), (Label.HAM, ham)) if paths
    ]
    for name in dict.fromkeys(name for name, _ in folders):
        heaps.append(Heap(Task.FILING, name, [path for each, path in folders if each == name]))
    if not heaps:
        raise click.UsageError("Give --spam PATH, --ham PATH or --folder NAME PATH.")
    if sum(heap.paths.count(STDIN) for heap in heaps) > 1:
        raise click.UsageError("Standard input (-) can be read only once.")
    return heaps


def _read(heap: Heap) -> list[Prepared]:
    kept: deque[Prepared] = deque(maxlen=MOST_EXAMPLES[heap.task])
    count = 0
    with progress(f"Reading {heap.title}", None) as advance:
        for batch in in_batches(_prepare, chain.from_iterable(find_mail(path, note) for path in heap.paths)):
            kept.extend(batch)
            count += len(batch)
            advance(len(batch))
    if not any(message.readable for message in kept):
        raise InputError(
            f"{', '.join(heap.paths)} holds no mail with a sender, a subject or text; check the path"
        )
    if count > len(kept):
        note(f"{heap.title}: taking the last {len(kept):,} of {count:,} messages, as no more are kept")
    return list(kept)


def _prepare(batch: list[Message]) -> list[Prepared]:
    return prepare([message.raw for message in batch])


def _stored_label(heap: Heap, state: State, account: Account) -> str:
    """A folder's label is its path on the server, as the daemon would have learned it."""
    if heap.task is Task.SPAM:
        return heap.label
    if heap.label.upper() == STAY:
        return STAY
    path, *listed = as_paths([heap.label, *account.folders.sort], Traits(**state.facts.get("naming", {})))
    if not matches(path, listed):
        note(f"no mail is filed in {heap.label} until it is listed in folders.sort")
    return path


def _teach(state: State, task: Task, label: str, messages: Sequence[Prepared]) -> Tally:
    tally = Tally()
    for start in range(0, len(messages), LESSONS_IN_A_TRANSACTION):
        tally = tally.plus(
            teach_files(state, task, label, messages[start : start + LESSONS_IN_A_TRANSACTION])
        )
    return tally


def _describe(tally: Tally) -> str:
    others = {
        "relabelled": tally.relabelled,
        "known already": tally.unchanged,
        "empty or unreadable": tally.unreadable,
    }
    return ", ".join(
        [f"{tally.learned:,} learned", *(f"{count:,} {what}" for what, count in others.items() if count)]
    )

"""Work on any amount of mail: a batch at a time, on every core, in bounded memory."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import click

from mailsift.errors import MailsiftError
from mailsift.printable import printable
from mailsift.service.memory import suit_memory_to_bulk
from mailsift.sources.files import Found, Message, opened

T = TypeVar("T")
F = TypeVar("F", bound=Found)

# Enough that handing a batch to a worker costs little beside judging it.
BATCH_MESSAGES = 256
BATCH_BYTES = 2 * 2**20
# One reader cannot keep more busy.
MOST_WORKERS = 8


def note(text: str) -> None:
    click.echo(f"mailsift: {printable(text)}", err=True)


def in_batches(work: Callable[[list[Message]], T], mail: Iterable[Found]) -> Iterator[T]:
    """The result of `work` for each batch, in order. It may run in another process."""
    suit_memory_to_bulk()
    batches = _batches(mail)
    leading = list(islice(batches, 2))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    spread = map if len(leading) < 2 or cores < 2 else partial(_in_workers, count=min(cores, MOST_WORKERS))
    return chain.from_iterable(spread(partial(_open_and_work, work), chain(leading, batches)))


def _open_and_work(work: Callable[[list[Message]], T], batch: list[Found]) -> list[T]:
    """Cut again, now that the sizes of the files are known."""
    return [work(messages) for messages in _batches(opened(batch, note))]


def _batches(messages: Iterable[F]) -> Iterator[list[F]]:
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message.raw) if isinstance(message, Message) else 0
        if len(batch) == BATCH_MESSAGES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_workers(work: Callable[[list[Found]], T], batches: Iterator[list[Found]], count: int) -> Iterator[T]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    pending: deque[Future[T]] = deque()
    # Forked, so that a worker starts with everything imported.
    pool = ProcessPoolExecutor(count, get_context("fork"), initializer=_live_as_long_as_parent)
    usual_handler = signal.signal(signal.SIGINT, _interrupt_once)
    try:
        for batch in batches:
            pending.append(pool.submit(work, batch))
            if len(pending) > 3 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise MailsiftError("a worker process was killed; check that there is enough memory") from error
    finally:
        pool.shutdown(cancel_futures=True)
        signal.signal(signal.SIGINT, usual_handler)


def _interrupt_once(*_: object) -> None:
    """A second Ctrl-C kills outright: raised inside the pool's shutdown, it would leave the exit hanging."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def _live_as_long_as_parent() -> None:
    from multiprocessing import parent_process
    from threading import Thread

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    Thread(target=follow, daemon=True).start()

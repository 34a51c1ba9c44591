"""Tables and progress bars that suit a terminal of any width, and a pipe."""

import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from mailsift.printable import printable

GUTTER = "  "
WIDEST_PARAGRAPH = 100  # Longer lines are hard to read.


def styled(text: str, *, color: str | None = None, bold: bool = False) -> str:
    """For `click.echo`, which drops the style in a pipe."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return click.style(text, fg=color, bold=bold or None)


def print_paragraph(text: str, *, indent: int = 0, label: str = "", err: bool = False) -> None:
    """Wrapped between words in a terminal. `label` takes the place of the first line's indent."""
    lines = [printable(line) for line in text.split("\n")]
    if (sys.stderr if err else sys.stdout).isatty():
        room = max(min(shutil.get_terminal_size().columns, WIDEST_PARAGRAPH) - indent, 1)
        wrapper = textwrap.TextWrapper(room, break_long_words=False, break_on_hyphens=False)
        lines = [part for line in lines for part in wrapper.wrap(line) or [""]]
    margin = " " * indent
    click.echo((label or margin) + f"\n{margin}".join(lines), err=err)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, indent: int = 0) -> None:
    """A line a row. Only a terminal that is too narrow makes cells wrap."""
    table = [[printable(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    room = shutil.get_terminal_size().columns - indent
    if sys.stdout.isatty() and sum(widths) + len(GUTTER) * (len(widths) - 1) > room:
        lines = _wrapped(table, room)
    else:
        lines = [GUTTER.join(map(_padded, row, widths)) for row in table]
    heading, *body = (" " * indent + line.rstrip() for line in lines)
    click.echo("\n".join([styled(heading, bold=True), *body]))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _wrapped(rows: list[list[str]], width: int) -> list[str]:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(overflow="fold") for _ in rows[0]), box=None, pad_edge=False, show_header=False)
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(table)
    return capture.get().splitlines()


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield `advance(n)`. The bar shows on stderr, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda count: bar.advance(task, count)

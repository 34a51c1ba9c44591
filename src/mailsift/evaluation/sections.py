"""Findings as plain titled tables, which the terminal and the report both show."""

from collections.abc import Sequence
from typing import NamedTuple


class Section(NamedTuple):
    title: str
    note: str = ""
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


class Figure(NamedTuple):
    name: str
    value: str


def percent(part: float, whole: float = 1, digits: int = 1) -> str:
    return f"{100 * part / whole:.{digits}f}%" if whole else "-"


def counted(part: int, whole: int) -> str:
    return f"{part:,} ({percent(part, whole, 2)})" if whole else "0"

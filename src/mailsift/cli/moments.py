"""Times as people type and read them."""

import re
import time
from datetime import date, datetime, timedelta

import click

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_AGO = re.compile(r"(\d+(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hour|d|day|w|week)s?(?: ago)?")
_DAYS_AGO = {"today": 0, "yesterday": 1}


class Moment(click.ParamType[float]):
    """Seconds since the epoch. With `end_of_day`, a plain date includes that day."""

    name = "time"

    def __init__(self, *, end_of_day: bool = False) -> None:
        self._end_of_day = end_of_day

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = value.strip().lower()
        if match := _AGO.fullmatch(text):
            return time.time() - float(match[1]) * _UNITS[match[2][0]]
        if text in _DAYS_AGO:
            text = str(date.today() - timedelta(_DAYS_AGO[text]))
        try:
            is_day = self._end_of_day and len(text) <= len("2027-01-31")
            return (datetime.fromisoformat(text.upper()) + timedelta(days=is_day)).timestamp()
        except (ValueError, OverflowError):
            self.fail(
                f"{value!r} is no time. Write 30m, 2h, 7d, yesterday, 2027-01-31 or '2027-01-31 14:00'."
            )


def local_time(moment: float) -> str:
    return datetime.fromtimestamp(moment).isoformat(" ", "minutes")


def iso_time(moment: float | None) -> str | None:
    return (
        None if moment is None else datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")
    )


def age(seconds: float) -> str:
    unit, size = next(
        ((u, s) for u, s in (("days", 86_400), ("h", 3600), ("min", 60)) if seconds >= 2 * s), ("s", 1)
    )
    return f"{max(0, seconds) // size:.0f} {unit} ago"

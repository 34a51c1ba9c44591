"""Timing whole processes, and printing each figure beside its peer's."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

MAILSIFT = Path(sys.executable).with_name("mailsift")
_STOPWATCH = Path(__file__).with_name("stopwatch.py")
_LINE = "{:<58} {:>12} {:>12} {:>8}  {:<8} {}"


class NotMeasuredError(Exception):
    """A peer or an input is missing."""


class Cost(NamedTuple):
    wall: float
    cpu: float  # Of the process and its workers.
    megabytes: float  # The peak of the largest of them.


def timed(*command, stdin="", env=None):
    arguments = [sys.executable, "-S", _STOPWATCH, *map(str, command)]
    done = subprocess.run(arguments, input=stdin, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))[:200]} failed:\n{done.stderr[-2000:]}")
    wall, cpu, kibibytes = map(float, done.stdout.split())
    return Cost(wall, cpu, kibibytes / 1024)


def mailsift(config, *arguments):
    return timed(MAILSIFT, "--config", config, *arguments)


def quickest(rounds, *contenders):
    """The best of each. They take turns, so that a noisy spell does not fall on one alone."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(costs) for costs in zip(*results, strict=True)]


def require(program):
    if not (path := shutil.which(program)):
        raise NotMeasuredError(f"{program} is not on PATH")
    return path


def print_heading():
    print(_LINE.format("", "mailsift", "beside", "ratio", "target", ""), flush=True)


def compare(what, ours, theirs, unit, at_most=None, at_least=None):
    """A figure beside another. The target is on their ratio."""
    ratio = ours / theirs
    _print(what, _amount(ours, unit), _amount(theirs, unit), f"{ratio:.2f}", ratio, at_most, at_least)


def state(what, value, unit, at_most=None):
    """A figure on its own."""
    _print(what, _amount(value, unit), "", "", value, at_most, None)


def _amount(value, unit):
    return f"{value:,.0f} {unit}" if abs(value) >= 100 else f"{value:.3g} {unit}"


def _print(what, ours, theirs, ratio, judged, at_most, at_least):
    target = outcome = ""
    if at_most is not None:
        target, outcome = f"<= {at_most:g}", "met" if judged <= at_most else "MISSED"
    elif at_least is not None:
        target, outcome = f">= {at_least:g}", "met" if judged >= at_least else "MISSED"
    print(_LINE.format(what, ours, theirs, ratio, target, outcome).rstrip(), flush=True)

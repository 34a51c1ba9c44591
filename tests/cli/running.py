"""Runs `mailsift` in this process, or as a process of its own."""

import subprocess
import sys
import threading
from contextlib import contextmanager

from click.testing import CliRunner

from mailsift.cli.main import cli

PROGRAM = [sys.executable, "-m", "mailsift"]
HANG_SECONDS = 120
SETTINGS_IN_THE_ENVIRONMENT = (
    "MAILSIFT_CONFIG",
    "MAILSIFT_DEBUG",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "STATE_DIRECTORY",
    "CREDENTIALS_DIRECTORY",
    "NO_COLOR",
)


def mailsift(*arguments, input=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)


def spawn(*arguments, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*PROGRAM, *map(str, arguments)], text=True, **streams | options)


@contextmanager
def running(*arguments, **options):
    """A process that is killed if it hangs, or outlives the test."""
    with spawn(*arguments, **options) as process:
        executioner = threading.Timer(HANG_SECONDS, process.kill)
        executioner.start()
        try:
            yield process
        finally:
            executioner.cancel()
            process.kill()


def move_home(monkeypatch, folder):
    """So that no test meets the config or the state of whoever runs it."""
    for name in SETTINGS_IN_THE_ENVIRONMENT:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.chdir(folder)

"""Heavy training, in a process that then exits: the daemon stays small and its other accounts stay quick."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from mailsift.service.memory import suit_memory_to_bulk
from mailsift.service.models import Recipe, bring_level, cached_for
from mailsift.store.state import State, open_state

# Twenty times what the largest store of examples needs on a slow machine.
LONGEST_FIT_SECONDS = 1800
_GLANCE_SECONDS = 0.1
# Each fit holds all of an account's examples in memory.
_turns = threading.Semaphore(2)


def train_apart(state: State, recipe: Recipe, pulse: Callable[[], None]) -> None:
    """Bring the cache level. If that fails, the caller finds it stale and trains by itself."""
    while not _turns.acquire(timeout=_GLANCE_SECONDS):
        pulse()
    try:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        ) as child:
            try:
                _attend(child, pickle.dumps((state.folder, recipe)), pulse)
            finally:
                child.kill()
    finally:
        _turns.release()


def _attend(child: "subprocess.Popen[bytes]", order: bytes, pulse: Callable[[], None]) -> None:
    assert child.stdin is not None
    with suppress(BrokenPipeError):
        child.stdin.write(order)
    deadline = time.monotonic() + LONGEST_FIT_SECONDS
    while child.returncode is None and time.monotonic() < deadline:
        pulse()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GLANCE_SECONDS)


def _main() -> None:
    with suppress(OSError):
        os.nice(5)
    suit_memory_to_bulk()
    folder, recipe = pickle.load(sys.stdin.buffer)
    with open_state(folder) as state:
        bring_level(state, recipe, cached_for(state, recipe))


if __name__ == "__main__":
    _main()

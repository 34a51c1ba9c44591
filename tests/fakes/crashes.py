"""Stops a cycle dead at a chosen step: before or after a server command, or a commit."""

from contextlib import contextmanager
from unittest.mock import patch

from mailsift.store.database import Database


class Crash(BaseException):
    pass


def run_until_step(home, last_step, **orders):
    """Run on the fake server, and say whether it crashed before the cycle was through."""
    steps = 0

    def step():
        nonlocal steps
        steps += 1
        if steps > last_step:
            raise Crash

    with at_every_step(home, step):
        try:
            home.run(**orders)
        except Crash:
            return True
    return False


@contextmanager
def at_every_step(home, step):
    run = Database.run

    def run_with_steps(db, sql, *parameters):
        is_commit = sql == "COMMIT" or not (
            db._connection.in_transaction or sql.startswith(("PRAGMA", "BEGIN"))
        )
        if is_commit:
            step()
        run(db, sql, *parameters)
        if is_commit:
            step()

    with patch.object(Database, "run", run_with_steps), patch.object(home.user, "step", step):
        yield

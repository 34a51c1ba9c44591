"""The user's corrections for a sender or list, which outrank any number of older examples."""

from typing import NamedTuple

import numpy as np

from mailsift.model.filing.memory import Act, Matches


class Redirect(NamedTuple):
    folder: int
    confirmed: bool  # After one correction mail goes nowhere else; after two it goes there.


def redirect_of(source: Matches) -> Redirect | None:
    """What the latest corrections of a sender's mail demand, if they overruled the model."""
    moves = np.flatnonzero(source.acts != Act.FOUND)
    if not len(moves):
        return None
    folder = int(source.folders[moves[-1]])
    elsewhere = moves[source.folders[moves] != folder]
    run = moves[moves > elsewhere[-1]] if len(elsewhere) else moves
    overruling = run[source.acts[run] == Act.OVERRULED]
    if not len(overruling):
        return None
    if overruling[0] < run[-1]:
        return Redirect(folder, confirmed=True)
    # Mail of a sender who is known in several folders is told apart by its words.
    return None if folder in source.folders[: run[0]] else Redirect(folder, confirmed=False)

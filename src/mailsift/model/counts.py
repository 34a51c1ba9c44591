"""How often each feature was seen with each label: the part of every model that unlearns exactly."""

import numpy as np
from numpy.typing import NDArray

from mailsift.text.features.hashed import Values
from mailsift.text.features.words import Indices

# Two bytes a count keep the table small. An account keeps a third as many examples of a label.
_MOST = np.iinfo(np.uint16).max


class Counts:
    """Columns and entries are ham, then spam: `int(is_spam)` is the index."""

    def __init__(self, size: int) -> None:
        self.table = np.zeros((size, 2), np.uint16)
        self.messages = [0, 0]

    def add(self, slots: Indices, spam: bool, times: int | NDArray[np.intp] = 1) -> None:
        """One message more, with each of these distinct slots `times` times."""
        self._change(slots, spam, times)
        self.messages[spam] += 1

    def remove(self, slots: Indices, spam: bool, times: int | NDArray[np.intp] = 1) -> None:
        self._change(slots, spam, -times)
        self.messages[spam] = max(self.messages[spam] - 1, 0)

    def look_up(self, slots: Indices) -> tuple[Values, Values]:
        """The ham counts and the spam counts, fetched side by side."""
        rows = self.table.take(slots, axis=0)
        return rows[:, 0].astype(np.float32), rows[:, 1].astype(np.float32)

    def sightings(self, slots: Indices) -> Values:
        ham, spam = self.look_up(slots)
        return ham + spam

    def _change(self, slots: Indices, spam: bool, by: int | NDArray[np.intp]) -> None:
        flat, places = self.table.reshape(-1), 2 * slots + spam
        flat[places] = np.minimum(np.maximum(flat.take(places).astype(np.int32) + by, 0), _MOST)

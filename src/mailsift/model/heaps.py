"""Mail is often taught in heaps, all the ham and then all the spam, which misleads a step-by-step learner.

So whenever a run of one label grows long, everything up to there is dealt evenly and learned afresh.
Those points depend on the labels alone, so any batching of the same lessons ends in the same model.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mailsift.mail import Lesson

_SHORTEST_HEAP = 8
_HEAP_SHARE = 0.05  # Of all lessons so far. A share keeps the total work of a replay linear.
_GROWTH_SHARE = 0.2


@dataclass(slots=True)
class Pace:
    """Follows a stream of lessons, and knows where a fit is due."""

    refit_on_growth: bool
    taught: int = 0
    since_fit: int = 0
    run: int = 0
    last_label: str = ""
    both_labels: bool = False

    def follow(self, lessons: Sequence[Lesson]) -> int:
        """Returns how many of these lessons come before the last point where a fit is due, or 0."""
        due = 0
        for position, lesson in enumerate(lessons, 1):
            if lesson.calibration_only:
                continue
            self.taught += 1
            self.since_fit += 1
            self.both_labels |= self.last_label not in ("", lesson.label)
            self.run = self.run + 1 if lesson.label == self.last_label else 1
            self.last_label = lesson.label
            heaped = self.run >= max(_SHORTEST_HEAP, _HEAP_SHARE * self.taught)
            grown = self.refit_on_growth and self.since_fit >= max(
                _SHORTEST_HEAP, _GROWTH_SHARE * self.taught
            )
            if self.both_labels and (heaped or grown):
                due, self.run, self.since_fit = position, 0, 0
        return due


def dealt_evenly(lessons: Sequence[Lesson]) -> list[Lesson]:
    """The labels mixed in a steady proportion, each in its own order."""
    kinds = [(lesson.label, lesson.calibration_only) for lesson in lessons]
    totals = Counter(kinds)
    dealt = dict.fromkeys(totals, 0)
    turns = []
    for kind in kinds:
        turns.append((dealt[kind] + 0.5) / totals[kind])
        dealt[kind] += 1
    return [lessons[position] for position in sorted(range(len(lessons)), key=turns.__getitem__)]

"""Lessons that came folder by folder, put in an order that a learner can use."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from mailsift.mail import Lesson

SMALLEST_HEAP = 5


def has_heap(lessons: Sequence[Lesson], known: Counter[str]) -> bool:
    """Whether some folder gets most of its examples, counting the `known` ones, in one unbroken run."""
    return bool(_heaps(lessons, known))


def interleaved(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Each heap spread evenly among the other lessons, which keep their order. Corrections stay behind it.

    A learner that is given one folder after another favours the last, and is never tested on the first.
    """
    times: dict[int, float] = {}
    for heap in _heaps(lessons, Counter()):
        times.update((position, (rank + 0.5) / len(heap)) for rank, position in enumerate(heap))
    in_heaps = len(times)
    rest = [position for position in range(len(lessons)) if position not in times]
    last_found = max(
        [*times, *(position for position in rest if not lessons[position].correction)], default=0
    )
    mixed = [position for position in rest if position <= last_found]
    times.update((position, (rank + 0.5) / len(mixed)) for rank, position in enumerate(mixed))
    return (
        [lessons[i] for i in sorted(range(len(lessons)), key=lambda i: times.get(i, 1))]
        if in_heaps
        else list(lessons)
    )


def _heaps(lessons: Sequence[Lesson], known: Counter[str]) -> list[list[int]]:
    found = [i for i, lesson in enumerate(lessons) if not (lesson.correction or lesson.calibration_only)]
    totals = known + Counter(lessons[i].label for i in found)
    runs = ((label, list(run)) for label, run in groupby(found, lambda i: lessons[i].label))
    return [run for label, run in runs if len(run) >= max(SMALLEST_HEAP, totals[label] / 2)]

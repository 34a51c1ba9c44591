"""The spam model: a score, its probability, and the user's corrections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailsift.config.settings import ModelSettings
from mailsift.mail import Extract, Label, Lesson
from mailsift.model.bayes import NaiveBayes
from mailsift.text.features.words import find_pairs, find_words, join, slots_of

BITS = 18
EXAMPLES_TO_JUNK = 20


class Assessment(NamedTuple):
    score: float  # Unbounded; higher is spammier.
    spam_probability: float | None  # None until both labels have enough examples.
    near_copy_of: Label | None = None  # The label of the user's latest correction with nearly this text.
    resembles_spam: bool = False  # Enough to hold mail while there is no probability.


class SpamModel:
    FORMAT = 1

    def __init__(self, settings: ModelSettings) -> None:
        self.bayes = NaiveBayes(1 << BITS, settings.alpha)
        self.corrections: list[tuple[NDArray[np.intp], Label]] = []

    def learn(self, lessons: Sequence[Lesson]) -> None:
        for lesson in lessons:
            if not lesson.calibration_only:
                self.bayes.learn(_slots(lesson.extract), lesson.label == Label.SPAM)
            if lesson.correction:
                self.corrections.append((_slots(lesson.extract), Label(lesson.label)))

    def unlearn(self, lessons: Sequence[Lesson]) -> None:
        for lesson in lessons:
            if not lesson.calibration_only:
                self.bayes.unlearn(_slots(lesson.extract), lesson.label == Label.SPAM)

    def wants_refit(self, incoming: Sequence[Lesson]) -> bool:
        return False

    def fit(self, lessons: Sequence[Lesson]) -> None:
        self.learn(lessons)

    def examples_needed(self) -> dict[Label, int]:
        have = zip(Label, self.bayes.messages.tolist(), strict=True)
        return {label: max(0, EXAMPLES_TO_JUNK - count) for label, count in have}

    def assess(self, extracts: Sequence[Extract]) -> list[Assessment]:
        return [self._assess(_slots(extract)) for extract in extracts]

    def _assess(self, slots: NDArray[np.intp]) -> Assessment:
        ham, spam = self.bayes.log_likelihoods(slots).sum(axis=0)
        score = float(spam - ham) / max(len(slots), 1) ** 0.5
        trained = not any(self.examples_needed().values())
        copied = None
        for other, label in self.corrections[-50:]:
            if np.isin(slots, other).sum() > 0.75 * max(len(slots), len(other)):
                copied = label
        probability = float(0.5 + 0.5 * np.tanh(score - 1)) if trained else None
        return Assessment(score, probability, copied, bool(self.bayes.messages.min() >= 5 and score > 3))


def _slots(extract: Extract) -> NDArray[np.intp]:
    words = find_words(join([extract.subject, extract.body[:3000]]))
    hashes = np.concatenate([words.hashes, find_pairs(words).hashes])
    return np.unique(slots_of(hashes, BITS)).astype(np.intp)

"""From a score to a probability, learned from the scores that mail had before it was learned."""

from collections.abc import Sequence

import numpy as np

from mailsift.model.scorer import Scores

_BIN_WIDTH = 0.02
_CENTRES = np.arange(-100, 101) * _BIN_WIDTH
_FADING = 1 - 1 / 2000  # A lesson, as the model that gave an old score is not today's.

# The log odds are slope * score + offset. Until there is evidence: these, give or take the spreads.
_USUAL = np.array([11.0, -0.5])
_SPREADS = np.array([2.0, 1.0])
_LEAST_SLOPE = 0.01
# People misfile, so some labels are wrong whatever the score. Left out of the fit, those would flatten
# the curve until nothing was junked. Their share is measured where the model is surest.
_SURE = np.abs(_CENTRES) >= 0.7
_CLEAN_LABELS = 100.0  # Made-up right labels in that measure.
_MOST_MISFILED = 0.1
_ROUNDS = 30


class Calibration:
    def __init__(self) -> None:
        self.histogram = np.zeros((2, len(_CENTRES)))  # Ham, then spam.
        self.slope, self.offset = _USUAL.tolist()

    def record(self, scores: Sequence[float], spam: Sequence[bool]) -> None:
        middle = len(_CENTRES) // 2
        for score, is_spam in zip(scores, spam, strict=True):
            self.histogram *= _FADING
            self.histogram[int(is_spam), middle + max(-middle, min(round(score / _BIN_WIDTH), middle))] += 1
        self.slope, self.offset = _fit(self.histogram)

    def probabilities(self, scores: Scores) -> Scores:
        return _sigmoid(self.slope * scores + self.offset)


def _sigmoid(log_odds: Scores) -> Scores:
    probabilities: Scores = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return probabilities


def _fit(histogram: Scores) -> tuple[float, float]:
    """The most probable slope and offset, by Fisher scoring."""
    ham, spam = histogram
    total = ham + spam
    contrary = np.where(_CENTRES > 0, ham, spam)
    misfiled = min(contrary[_SURE].sum() / (total[_SURE].sum() + _CLEAN_LABELS), _MOST_MISFILED) + 1e-6
    inputs = np.array([_CENTRES, np.ones(len(_CENTRES))])
    curve = _USUAL.copy()
    for _ in range(_ROUNDS):
        truly = _sigmoid(curve @ inputs)
        labelled = misfiled + (1 - 2 * misfiled) * truly
        change = (1 - 2 * misfiled) * truly * (1 - truly)
        weight = change / (labelled * (1 - labelled))
        gradient = inputs @ (weight * (spam - total * labelled)) - (curve - _USUAL) / _SPREADS**2
        information = (inputs * (total * weight * change)) @ inputs.T + np.diag(_SPREADS**-2)
        step = np.linalg.solve(information, gradient)
        size = np.abs(step).max()
        curve += step / max(1, size / (0.3 * curve[0] + 0.1))  # A full step from far away overshoots.
        curve[0] = max(curve[0], _LEAST_SLOPE)
        if size < 0.01:
            break
    return float(curve[0]), float(curve[1])

"""From a score to a probability, learned from the scores that mail had before it was learned.

A grid of candidate curves is kept, each with how well it has foretold the labels. The curve in use is
their weighted mean. That costs the same for every lesson, and it cannot fail to converge.
"""

from collections.abc import Sequence

import numpy as np

from mailsift.model.scorer import Scores
from mailsift.text.features.hashed import Values

_SLOPES = np.geomspace(0.5, 60, 22, dtype=np.float32)[:, None]
_MIDPOINTS = np.linspace(-1, 1, 51, dtype=np.float32)  # The score at which spam and ham are equally likely.
# People misfile, so some labels are wrong whatever the score. Unless the curves allow for that, they
# flatten until nothing is junked.
_MISFILED = np.array([0.0002, 0.005, 0.02, 0.06], np.float32)[:, None, None]

# What holds until there is evidence, from replays of mailboxes of 50 to 5,000 examples.
_USUAL_SLOPE = 11.0
_SLOPE_SPREAD = 0.3  # As a natural logarithm.
_MIDPOINT_SPREAD = 0.2
_MISFILED_SHARES = np.array([0.8, 0.15, 0.04, 0.01])[:, None, None]

# Some good mail, such as a first newsletter, looks just like spam, and a mailbox has too little of it to
# show how much. So above these log odds, certainty grows more slowly.
_BEND = 1.5
_RISE_AFTER_BEND = 0.5

_FADING = 1 - 1 / 2000  # With each lesson, since the model that gave an old score is not today's.


class Calibration:
    def __init__(self) -> None:
        self.log_likelihoods = np.zeros((len(_MISFILED), len(_SLOPES), len(_MIDPOINTS)), np.float32)
        self.slope, self.midpoint = _USUAL_SLOPE, 0.0

    def record(self, scores: Sequence[float], spam: Sequence[bool]) -> None:
        for score, is_spam in zip(scores, spam, strict=True):
            log_odds = _bent(_SLOPES * (score - _MIDPOINTS))
            foretold = sigmoid(log_odds if is_spam else -log_odds)
            self.log_likelihoods *= _FADING
            self.log_likelihoods += np.log(_MISFILED + (1 - 2 * _MISFILED) * foretold)
        surprise = (np.log(_SLOPES / _USUAL_SLOPE) / _SLOPE_SPREAD) ** 2 + (
            _MIDPOINTS / _MIDPOINT_SPREAD
        ) ** 2
        belief = self.log_likelihoods - surprise / 2
        weights = (np.exp(np.maximum(belief - belief.max(), -50)) * _MISFILED_SHARES).sum(axis=0)
        weights /= weights.sum()
        self.slope, self.midpoint = float((weights * _SLOPES).sum()), float((weights * _MIDPOINTS).sum())

    def log_odds(self, scores: Scores) -> Values:
        return _bent(self.slope * (scores - self.midpoint))


def sigmoid(log_odds: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _bent(log_odds: Values) -> Values:
    bent: Values = np.minimum(log_odds, _BEND + _RISE_AFTER_BEND * (log_odds - _BEND))
    return bent

"""Multinomial Naive Bayes over numbered words, with exact unlearning."""

import numpy as np
from numpy.typing import NDArray

# Columns and entries are indexed by "is it spam?".
HAM, SPAM = 0, 1


class NaiveBayes:
    def __init__(self, size: int, alpha: float = 1.0) -> None:
        self.alpha = alpha
        self.counts = np.zeros((size, 2), np.int32)
        self.messages = np.zeros(2, np.int64)
        self.totals = np.zeros(2, np.int64)
        self.vocabulary = 0

    def learn(self, words: NDArray[np.intp], spam: bool, times: int = 1) -> None:
        distinct, repeats = np.unique(words, return_counts=True)
        self.vocabulary -= int(self.counts[distinct].any(axis=1).sum())
        self.counts[distinct, int(spam)] += times * repeats
        self.vocabulary += int(self.counts[distinct].any(axis=1).sum())
        self.messages[int(spam)] += times
        self.totals[int(spam)] += times * len(words)

    def unlearn(self, words: NDArray[np.intp], spam: bool) -> None:
        self.learn(words, spam, -1)

    def log_likelihoods(self, words: NDArray[np.intp]) -> NDArray[np.float64]:
        """A row a word: log P(word | ham), log P(word | spam). Words never seen say nothing."""
        counts = self.counts[words]
        smoothed = (counts + self.alpha) / (self.totals + self.alpha * max(self.vocabulary, 1))
        likelihoods: NDArray[np.float64] = np.log(smoothed) * counts.any(axis=1, keepdims=True)
        return likelihoods

"""Choosing a picture's five words for a measure that counts every word alike.

Guessing word w with probability p is worth about (p - c s) / f^a. A hit adds more to the recall
of a word whose frequency f is low, and a doubtful guess lowers the precision of a word that is
usually guessed with a high probability s. The probabilities themselves stay as they are.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from wordpix.measures.benchmark import keyword_counts, keyword_measures

_CAUTIONS, _POWERS = (0.0, 0.2, 0.4, 0.5, 0.6, 0.8, 1.0), (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Rebalancing:
    caution: float  # c
    power: float  # a
    usual: np.ndarray  # (words,) s
    frequencies: np.ndarray  # (words,) f

    def scores(self, predicted: np.ndarray) -> np.ndarray:
        return (predicted - self.caution * self.usual) / (self.frequencies + 1.0) ** self.power


def choose_rebalancing(predicted: np.ndarray, actual: np.ndarray, frequencies: np.ndarray) -> Rebalancing:
    """The one with the best F1 on these validation pictures. `frequencies` are the training words'."""
    usual = np.square(predicted).sum(axis=0) / (predicted.sum(axis=0) + 1e-30)

    def f1(rule: Rebalancing) -> float:
        return keyword_measures(keyword_counts(rule.scores(predicted), actual).sum(axis=0))["f1"]

    return max((Rebalancing(*pair, usual, frequencies) for pair in product(_CAUTIONS, _POWERS)), key=f1)

"""How well one keyword tells the next, and whether two scores rank methods alike (section 8)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wordpix.corpus import Corpus
from wordpix.measures.information import mutual_information
from wordpix.measures.intervals import paired_interval
from wordpix.models.base import normalized


def label_entropy(corpus: Corpus) -> float:
    """H(second | first) in bits, for two different keywords drawn from one picture; NaN if none has two."""
    pairs = _pair_counts(corpus)
    return mutual_information(pairs, pairs.sum(axis=1)).conditional_entropy if pairs.any() else np.nan


def surprise(corpus: Corpus, known: Corpus) -> np.ndarray:
    """(pictures,) the mean of -log2 p(second | first) over each one's keywords; NaN with fewer than two.

    p is counted on `known`, which has the same vocabulary. Each first word gets one more pair, spread evenly.
    """
    pairs = _pair_counts(known)
    bits = -np.log2(normalized(pairs + 1 / len(pairs)))
    np.fill_diagonal(bits, 0)
    words, counts = corpus.word_matrix(), corpus.word_counts
    return ((words @ bits) * words).sum(axis=1) / np.where(counts > 1, counts * (counts - 1), np.nan)


def matched_thirds(corpus: Corpus, values: np.ndarray) -> list[Corpus]:
    """The pictures with low, middling and high `values` (pictures,), leaving out NaN.

    Pictures are ranked among those with as many keywords, so the thirds match in size and in keywords.
    """
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    thirds = [np.zeros((3, 0), int)]
    for count in np.unique(corpus.word_counts):
        alike = order[corpus.word_counts[order] == count]
        size = len(alike) // 3
        starts = np.array([0, (len(alike) - size) // 2, len(alike) - size])
        thirds.append(alike[starts[:, None] + np.arange(size)])
    return [corpus.take(np.sort(third)) for third in np.hstack(thirds)]


def agreement(annotation: ArrayLike, naming: ArrayLike) -> float:
    """Spearman's correlation of two scores a method; NaN if all methods tie on either."""
    # Methods with the same score may differ in how their sums round.
    return float(pd.DataFrame(np.c_[annotation, naming]).round(9).corr("spearman").to_numpy()[0, 1])


def agreement_interval(agreements: ArrayLike, test_ratio: float) -> tuple[float, ...]:
    """`paired_interval` of one agreement a sample, kept within a correlation's range."""
    return tuple(np.clip(paired_interval(agreements, test_ratio), -1, 1).tolist())


def _pair_counts(corpus: Corpus) -> np.ndarray:
    """(first word, second word). Each picture with two or more keywords counts once in all."""
    words, counts = corpus.word_matrix(), corpus.word_counts
    pairs = (words.T / np.maximum(counts * (counts - 1), 1)) @ words
    np.fill_diagonal(pairs, 0)
    return pairs

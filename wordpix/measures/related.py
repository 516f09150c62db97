"""Credit for related words (second paper, section II-A).

On a tiger, "tiger" earns more than "cat", yet saying either of every region earns the same.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from wordpix.corpus import Corpus
from wordpix.measures.correspondence import region_truth

Hierarchy = Mapping[str, Sequence[str]]  # a word's ancestors; a word left out has none


def related_credit(corpus: Corpus, hierarchy: Hierarchy, words: Sequence[str] | None = None) -> np.ndarray:
    """(blobs, words) the share of all the area that a word matches which lies in each region.

    A word matches the area whose true word is that word or lies below it. So each column sums to 1,
    or to 0 if the word matches nothing. `words` defaults to the vocabulary.
    """
    words = corpus.vocabulary if words is None else words
    matches = [[w == true or w in hierarchy.get(true, ()) for w in words] for true in corpus.truth_vocabulary]
    areas = region_truth(corpus) @ np.array(matches, np.float64)
    totals = areas.sum(axis=0)
    return areas / np.where(totals > 0, totals, 1)


def related_score(guesses: np.ndarray, credit: np.ndarray) -> float:
    """The credit earned by one guess a region (blobs,). A blind guess of any word that occurs earns 1."""
    return float(credit[np.arange(len(credit)), guesses].sum())

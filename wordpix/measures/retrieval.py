"""The queries by which search is measured, and what chance scores on them."""

from collections import Counter
from itertools import combinations

import numpy as np

from wordpix.corpus import Corpus

LENGTHS = (1, 2, 3)  # words a query


def common_queries(test: Corpus) -> dict[tuple[str, ...], int]:
    """Each set of words that two or more pictures have in full, and how many have."""
    counts = Counter(
        q for i in range(len(test)) for n in LENGTHS for q in combinations(sorted(test.words_of(i)), n)
    )
    return {query: count for query, count in counts.items() if count >= 2}


def chance_precision(relevant: int, pictures: int) -> float:
    """The expected average precision of a random order."""
    mean_reciprocal_rank = np.mean(1 / np.arange(1, pictures + 1))
    return float((relevant - 1 + mean_reciprocal_rank * (pictures - relevant)) / (pictures - 1))

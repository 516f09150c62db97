"""Region naming against region truth (section 6.2.2): the annotation measures, with regions for pictures."""

import numpy as np

from wordpix.corpus import Corpus
from wordpix.errors import InputError

LEAST_SHARE = 0.25


def true_words(corpus: Corpus) -> np.ndarray:
    """(blobs, vocabulary) a region's commonest word, and any that cover a quarter of its labelled area.

    A row is empty, and so is not scored, where the region is unlabelled or its words are not in the
    vocabulary. A lesser word is never promoted in their place.
    """
    truth = region_truth(corpus)
    true = truth >= LEAST_SHARE * truth.sum(axis=1, keepdims=True)
    true[np.arange(len(truth)), truth.argmax(axis=1)] = True
    return (true & (truth > 0)) @ np.equal.outer(corpus.truth_vocabulary, corpus.vocabulary)


def commonest_words(corpus: Corpus) -> np.ndarray:
    """(blobs,) the place in the vocabulary of each region's commonest true word; -1 if it has none there."""
    truth, places = region_truth(corpus), {word: i for i, word in enumerate(corpus.vocabulary)}
    columns = np.array([places.get(word, -1) for word in corpus.truth_vocabulary])
    return np.where(truth.any(axis=1), columns[truth.argmax(axis=1)], -1)


def named_shares(guesses: np.ndarray, corpus: Corpus) -> np.ndarray:
    """(pictures,) the share of scored regions whose guess (blobs,) is a true word; NaN if none is scored."""
    true = true_words(corpus)
    right, scored = corpus.mean_over_blobs(
        np.c_[true[np.arange(len(true)), guesses], true.any(axis=1)] * 1.0
    ).T
    return right / np.where(scored > 0, scored, np.nan)


def region_truth(corpus: Corpus) -> np.ndarray:
    if corpus.truth is None:
        raise InputError("scoring regions needs a word for each of them: give the collection masks")
    return corpus.truth

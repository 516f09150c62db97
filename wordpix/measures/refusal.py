"""Each word's precision and recall as regions refuse to predict (Figure 5)."""

import numpy as np

from wordpix.corpus import Corpus


def word_precision_recall(
    regions: np.ndarray, corpus: Corpus, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Both (thresholds, words), from `regions` (blobs, words) probabilities.

    A picture predicts a word that is the best of one of its blobs and reaches the threshold.
    Precision is NaN for a word never predicted, and recall for a word on no picture.
    """
    strongest = np.full((len(corpus), regions.shape[1]), -1.0)
    np.maximum.at(strongest, (corpus.blob_pictures, regions.argmax(axis=1)), regions.max(axis=1))
    actual = corpus.word_matrix()
    predicted = strongest >= thresholds[:, None, None]
    right = (predicted & actual).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return right / predicted.sum(axis=1), right / actual.sum(axis=0)

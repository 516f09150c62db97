"""The measures of the later literature, from counts a picture, so that pictures can be resampled."""

from collections.abc import Callable, Sequence

import numpy as np

from wordpix.corpus import Corpus
from wordpix.measures.correspondence import region_truth

WORDS_A_PICTURE = 5
Measures = Callable[[np.ndarray], dict[str, float]]


def keyword_counts(scores: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """(pictures, 3, words) right, guessed and actual, guessing each picture's five best-scored words."""
    guessed = np.zeros_like(actual)
    np.put_along_axis(guessed, np.argsort(-scores, kind="stable")[:, :WORDS_A_PICTURE], True, axis=1)
    return np.stack([guessed & actual, guessed, actual], axis=1)


def keyword_measures(totals: np.ndarray) -> dict[str, float]:
    """Means over the words that occur. A word never guessed has precision 0; F1 is of the two means."""
    right, guessed, actual = totals[:, totals[2] > 0]
    precision, recall = float(np.mean(right / np.maximum(guessed, 1e-9))), float(np.mean(right / actual))
    f1 = 2 * precision * recall / (precision + recall) if right.any() else 0.0
    return {"precision": precision, "recall": recall, "f1": f1, "n_plus": np.count_nonzero(right) * 1.0}


def pixel_counts(guesses: np.ndarray, corpus: Corpus) -> np.ndarray:
    """(pictures, 2, truth words) area named rightly by `guesses` (blobs,), and all area, dropped or not."""
    return overlap_counts(guesses, corpus)[:, ::2]


def pixel_measures(totals: np.ndarray) -> dict[str, float]:
    """The share of labelled pixels named rightly, and its mean over the words that occur."""
    right, actual = totals[:, totals[1] > 0]
    return {
        "pixel_accuracy": float(right.sum() / actual.sum()),
        "class_accuracy": float(np.mean(right / actual)),
    }


def overlap_counts(guesses: np.ndarray, corpus: Corpus) -> np.ndarray:
    """(pictures, 3, truth words) labelled pixels that are rightly given the word, are given it, and have it.

    A guess of -1 is no word. Pixels that no mask labels are not scored.
    """
    truth = region_truth(corpus).astype(np.float64)
    named = np.equal.outer(corpus.vocabulary, corpus.truth_vocabulary)[guesses] & (guesses >= 0)[:, None]
    areas = truth * named, truth.sum(axis=1, keepdims=True) * named, truth
    right, guessed, kept = (np.add.reduceat(area, corpus.blob_offsets[:-1]) for area in areas)
    actual = kept if corpus.picture_truth is None else corpus.picture_truth
    shares = np.stack([right, guessed, actual], axis=1)
    return shares if corpus.pixels is None else shares * corpus.pixels[:, None, None]


def overlap_measures(totals: np.ndarray, words: Sequence[str] = ()) -> dict[str, float]:
    """Intersection over union: its mean over the words that occur and, given their names, each one's."""
    right, guessed, actual = totals[:, occurs := totals[2] > 0]
    each = right / (guessed + actual - right)
    names = [f"iou_{word}" for word, found in zip(words, occurs, strict=False) if found]
    return {"mean_iou": float(each.mean())} | dict(zip(names, each.tolist(), strict=False))


def with_intervals(
    measures: Measures, counts: np.ndarray, draws: int
) -> list[tuple[str, float, float, float]]:
    """(measure, value, low, high), with 95% intervals from the Bayesian bootstrap over pictures.

    Pictures are reweighted, not redrawn, so that no rare word drops out of the means. For the same
    reason N+ cannot vary, and has no interval.
    """
    weights = _bootstrap_weights(draws, len(counts))
    drawn = [measures(totals) for totals in np.tensordot(weights, counts, 1)]
    rows = []
    for name, value in measures(counts.sum(axis=0, dtype=np.float64)).items():
        low, high = np.quantile([draw[name] for draw in drawn], [0.025, 0.975])
        rows.append((name, value, np.nan, np.nan) if name == "n_plus" else (name, value, low, high))
    return rows


def mean_average_precisions(
    scores: np.ndarray, actual: np.ndarray, draws: int
) -> list[tuple[str, float, float, float]]:
    """Rows as `with_intervals` gives, for ranking each picture's words, and each word's pictures.

    Both tables are (pictures, words). Pictures without words, and words without pictures, are not averaged.
    """
    weights = np.c_[np.ones(len(scores)), _bootstrap_weights(draws, len(scores)).T]
    described, even = actual.any(axis=1), np.ones((scores.shape[1], 1))
    pictures = [_average_precision(scores[i], actual[i], even)[0] for i in np.flatnonzero(described)]
    words = [
        _average_precision(scores[:, w], actual[:, w], weights) for w in np.flatnonzero(actual.any(axis=0))
    ]
    found = {
        "map_by_picture": pictures @ weights[described] / weights[described].sum(axis=0),
        "map_by_word": np.mean(words, axis=0),
    }
    return [
        (name, each[0], np.quantile(each[1:], 0.025), np.quantile(each[1:], 0.975))
        for name, each in found.items()
    ]


def _average_precision(scores: np.ndarray, actual: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(draws,) under each column of (items, draws) `weights`. Tied items all take the last of their ranks."""
    order = np.argsort(-scores)
    hits = order[actual[order]]
    right, ranked = (
        weights[items].cumsum(axis=0)[np.searchsorted(-scores[items], -scores[hits], "right") - 1]
        for items in (hits, order)
    )
    return np.average(right / ranked, axis=0, weights=weights[hits])


def _bootstrap_weights(draws: int, pictures: int) -> np.ndarray:
    return np.random.default_rng(0).exponential(size=(draws, pictures))


def reliability(predicted: np.ndarray, actual: np.ndarray, best: int = WORDS_A_PICTURE) -> np.ndarray:
    """(bins, 3) the `best` words of every row, in 20 bins of probability: weight, mean probability, outcome.

    A word's outcome is its share of the row of `actual`, which is keywords or areas. Empty bins are dropped.
    """
    totals = actual.sum(axis=1, keepdims=True)
    scored = totals[:, 0] > 0
    top = np.argsort(-predicted[scored], kind="stable")[:, :best]
    tables = predicted[scored], actual[scored] / totals[scored]
    promised, outcomes = (np.take_along_axis(table, top, axis=1).ravel() for table in tables)
    _, bins, sizes = np.unique(
        np.minimum(promised * 20, 19).astype(int), return_inverse=True, return_counts=True
    )
    return np.c_[
        sizes / sizes.sum(), np.bincount(bins, promised) / sizes, np.bincount(bins, outcomes) / sizes
    ]


def calibration_error(table: np.ndarray) -> float:
    """The mean gap between probability and outcome in a `reliability` table."""
    return float(table[:, 0] @ np.abs(table[:, 1] - table[:, 2]))

"""The three measures of section 6.1.

Each takes `predicted` (pictures, words) probabilities and `actual` (pictures, words) booleans,
and returns the mean over the pictures that have a word.
"""

import numpy as np

from wordpix.errors import InputError
from wordpix.ties import rounded

LEVELS = np.arange(0, 51)  # x, for a refusal threshold of 10 ** (-x / 10)


def prediction_score(predicted: np.ndarray, actual: np.ndarray) -> float:
    """PR: the share of a picture's n words among its n best. Ties go by vocabulary order."""
    predicted, actual = _scored(rounded(predicted), actual)
    pictures, words = np.nonzero(actual)
    rows, own = predicted[pictures], predicted[pictures, words][:, None]
    ranks, sizes = np.count_nonzero(rows > own, axis=1), np.bincount(pictures)[pictures]
    near = ranks < sizes  # only for these can a tie matter
    earlier = np.arange(actual.shape[1]) < words[near, None]
    ranks[near] += np.count_nonzero((rows[near] == own[near]) & earlier, axis=1)
    return float(((ranks < sizes) / sizes).sum() / len(actual))


def normalized_score(predicted: np.ndarray, actual: np.ndarray, level: float) -> float:
    """NS: r/n - w/(N - n), predicting the words above the threshold of `level`."""
    predicted, actual = _scored(predicted, actual)
    return float(_worth(actual)[predicted > threshold(level)].sum() / len(actual))


def normalized_score_curve(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """NS at each of `LEVELS`."""
    predicted, actual = _scored(predicted, actual)
    first_level = np.searchsorted(-threshold(LEVELS), -predicted.ravel(), side="right")
    return np.bincount(first_level, _worth(actual).ravel(), len(LEVELS) + 1)[:-1].cumsum() / len(actual)


def kl_divergence(predicted: np.ndarray, actual: np.ndarray, prior: np.ndarray) -> float:
    """KL (equation 8) in bits, after adding the prior's smallest entry and renormalising."""
    predicted, actual = _scored(predicted, actual)
    pictures, words = np.nonzero(actual)
    least = prior[prior > 0].min()
    smoothed = (predicted[pictures, words] + least) / (1 + least * len(prior))
    target = 1 / np.bincount(pictures)[pictures]
    return float((target * np.log2(target / smoothed)).sum() / len(actual))


def scores(predicted: np.ndarray, actual: np.ndarray, prior: np.ndarray, level: float) -> dict[str, float]:
    """PR, NS and KL as absolute values. One row of `predicted` stands for every picture."""
    return {
        "PR": prediction_score(predicted, actual),
        "NS": normalized_score(predicted, actual, level),
        "KL": kl_divergence(predicted, actual, prior),
    }


def gains(model: dict[str, float], prior: dict[str, float]) -> dict[str, float]:
    """Scores relative to the prior's, with positive always better."""
    return {name: (value - prior[name]) * (-1 if name == "KL" else 1) for name, value in model.items()}


def gains_over_prior(
    predicted: np.ndarray, actual: np.ndarray, prior: np.ndarray, level: float
) -> dict[str, float]:
    return gains(scores(predicted, actual, prior, level), scores(prior, actual, prior, level))


def threshold(level: float | np.ndarray) -> np.ndarray:
    return np.round(10.0 ** (-np.asarray(level) / 10), 15)  # a prior can be exactly 0.01


def _scored(predicted: np.ndarray, actual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    has_words = actual.any(axis=1)
    if not has_words.any():
        raise InputError("nothing to score: no picture has a word of the vocabulary")
    if not np.isfinite(predicted).all():
        raise InputError("cannot score predictions that are NaN or infinite")
    kept = slice(None) if has_words.all() else has_words  # a slice copies nothing
    return np.broadcast_to(predicted, actual.shape)[kept], actual[kept]


def _worth(actual: np.ndarray) -> np.ndarray:
    """What predicting each word adds to its picture's NS."""
    right = actual.sum(axis=1, keepdims=True)
    return np.where(actual, 1 / right, -1 / np.maximum(actual.shape[1] - right, 1))

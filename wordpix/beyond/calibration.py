"""From regression scores to chances: one logistic curve for all words, which knows how common each is."""

import numpy as np
import scipy

_CELLS = 400_000
_START = np.array([0.0, 1.0, 0.0, 0.0])  # about the score itself, which is what few pictures fall back on
# These keep a higher score the likelier, whatever a handful of pictures suggests.
_LEAST = np.array([0, 0.25, -np.inf, -np.inf])
_MOST_STEPS = 50


def fit_calibration(scores: np.ndarray, words: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """From the first of (pictures, words) `scores`, of pictures that were left out, and their 0/1 `words`."""
    pictures = min(len(scores), _CELLS // len(rates) + 1)
    terms, outcomes = _terms(scores[:pictures], rates).reshape(4, -1), words[:pictures].ravel()

    def loss(weights: np.ndarray) -> float:
        logits, moved = weights @ terms, weights - _START
        return np.log1p(np.exp(logits.clip(max=500))).sum() - outcomes @ logits + moved @ moved / 2

    # Newton's method reaches the minimum itself. Where a rougher search stops depends on the processor.
    weights = _START
    for _ in range(_MOST_STEPS):
        found = scipy.special.expit(weights @ terms)
        slope = terms @ (found - outcomes) + weights - _START
        root = np.linalg.cholesky((terms * (found * (1 - found))) @ terms.T + np.eye(len(weights)))
        bounds = _LEAST - weights, np.inf
        step = scipy.optimize.lsq_linear(root.T, -np.linalg.solve(root, slope), bounds, "bvls").x
        if np.abs(step).max() < 1e-5:
            return weights + step
        before = loss(weights)
        while np.abs(step).max() > 0.01 and loss(weights + step) > before:
            step /= 2
        weights = weights + step
    return weights


def chances(scores: np.ndarray, rates: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return scipy.special.expit(np.tensordot(weights, _terms(scores, rates), 1))


def _terms(scores: np.ndarray, rates: np.ndarray) -> np.ndarray:
    scores = scores.clip(-1, 2)
    return np.stack(np.broadcast_arrays(scores, np.log(scores.clip(0) + 0.02), np.log(rates + 1e-4), 1.0))

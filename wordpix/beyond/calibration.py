"""From regression scores to chances: one logistic curve for all words, which knows how common each is."""

import numpy as np
import scipy

_CELLS = 400_000
_START = np.array([0.0, 1.0, 0.0, 0.0])  # about the score itself, which is what few pictures fall back on


def fit_calibration(scores: np.ndarray, words: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """From the first of (pictures, words) `scores`, of pictures that were left out, and their 0/1 `words`."""
    pictures = min(len(scores), _CELLS // len(rates) + 1)
    terms, outcomes = _terms(scores[:pictures], rates).reshape(4, -1), words[:pictures].ravel()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, moved = weights @ terms, weights - _START
        found = scipy.special.expit(logits)
        value = np.log1p(np.exp(logits.clip(max=500))).sum() - outcomes @ logits + moved @ moved / 2
        return value, terms @ (found - outcomes) + moved

    # The bounds keep a higher score the likelier, whatever a handful of pictures suggests.
    bounds = [(0, None), (0.25, None), (None, None), (None, None)]
    return scipy.optimize.minimize(loss, _START, jac=True, bounds=bounds, method="L-BFGS-B").x


def chances(scores: np.ndarray, rates: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return scipy.special.expit(np.tensordot(weights, _terms(scores, rates), 1))


def _terms(scores: np.ndarray, rates: np.ndarray) -> np.ndarray:
    scores = scores.clip(-1, 2).astype(np.float64)
    return np.stack(np.broadcast_arrays(scores, np.log(scores.clip(0) + 0.02), np.log(rates + 1e-4), 1.0))

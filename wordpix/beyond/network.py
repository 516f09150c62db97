"""A network with one hidden layer and a softmax, and the slopes of its two losses."""

from collections.abc import Callable, Iterable

import numpy as np

Layers = list[np.ndarray]  # (features, hidden), (hidden,), (hidden, classes), (classes,)
Slope = Callable[[np.ndarray], np.ndarray]  # from (rows, classes) p, the loss's slope in log p

_RATE, _DECAY, _DROPOUT = 2e-3, 0.05, 0.3
_LEAST_LOG = -30  # keeps p squared clear of denormals, which are slow


def new_layers(features: int, hidden: int, classes: int, random: np.random.Generator) -> Layers:
    shapes = (features, hidden), (hidden, classes)
    first, second = (random.normal(0, (3 * shape[0]) ** -0.5, shape) for shape in shapes)
    return [first, np.zeros(hidden), second, np.zeros(classes)]


def forward(layers: Layers, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(rows, hidden) activations and (rows, classes) probabilities."""
    hidden = np.maximum(rows @ layers[0] + layers[1], 0)
    logits = hidden @ layers[2] + layers[3]
    weights = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), _LEAST_LOG))
    return hidden, weights / weights.sum(axis=1, keepdims=True)


def gradients(layers: Layers, rows: np.ndarray, slope: Slope) -> Layers:
    hidden, probabilities = forward(layers, rows)
    outer = slope(probabilities)
    outer = outer - probabilities * outer.sum(axis=1, keepdims=True)
    inner = (outer @ layers[2].T) * (hidden > 0)
    return [rows.T @ inner, inner.sum(axis=0), hidden.T @ outer, outer.sum(axis=0)]


def train(
    layers: Layers, batches: Iterable[tuple[np.ndarray, Slope]], steps: int, random: np.random.Generator
) -> None:
    """AdamW in place, at a rate that falls to zero over `steps` batches, with features dropped at random."""
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, (rows, slope) in zip(range(1, steps + 1), batches, strict=False):
        kept = random.integers(256, size=rows.shape, dtype=np.uint8) >= round(256 * _DROPOUT)
        rate = _RATE * (1 - (step - 1) / steps)
        found = gradients(layers, rows * kept / (1 - _DROPOUT), slope)
        for layer, mean, square, gradient in zip(layers, means, squares, found, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (np.square(gradient) - square)
            layer *= 1 - rate * _DECAY
            layer -= rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)


def keyword_slope(
    probabilities: np.ndarray, areas: np.ndarray, offsets: np.ndarray, present: np.ndarray
) -> np.ndarray:
    """Of the cross-entropy between (pictures, classes) `present` and each picture's Σ a p² / Σ a p.

    That is the mean of p over the area that p itself claims, so a small thing can count in full.
    """
    pictures = np.repeat(np.arange(len(present)), np.diff(offsets))
    claimed = areas[:, None] * probabilities
    sure = claimed * probabilities
    claims, sures = (np.add.reduceat(values, offsets[:-1]) for values in (claimed, sure))
    odds = sures / np.maximum(claims - sures, 1e-6 * claims)
    return np.where(present, -1, odds)[pictures] * (2 * sure / sures[pictures] - claimed / claims[pictures])

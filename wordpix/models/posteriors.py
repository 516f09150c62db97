"""The E step that every model with nodes shares: which cluster made a picture, and which node each item.

`paths` is (levels, clusters): the node at each level of each cluster. Arrays over a picture's levels
and clusters are flat in that order, so that the inner loops run over contiguous memory.
"""

from typing import NamedTuple

import numba
import numpy as np

from wordpix.models.blocks import Items

# Clusters and levels with less posterior than these pass on no counts.
_NIL_CLUSTER = 1e-8
_NIL_LEVEL = np.float32(1e-12)
# This many float32 factors cannot overflow a float64, and then share one logarithm.
_RUN = 8

_kernel = numba.njit(cache=True, fastmath=True, error_model="numpy")
_inlined = numba.njit(fastmath=True, error_model="numpy", inline="always")


class Posteriors(NamedTuple):
    log_likelihoods: np.ndarray  # (pictures,) less the logs of the densities' scales
    clusters: np.ndarray  # (pictures, clusters)
    levels: np.ndarray  # (pictures, levels, clusters) expected items on each level, given the cluster
    responsibilities: np.ndarray  # (blobs, nodes) times the exponents; None are made without `word_counts`


def infer(
    items: Items,
    densities: np.ndarray,
    word_table: np.ndarray,
    paths: np.ndarray,
    weights: np.ndarray,
    log_priors: np.ndarray,
    dependent: bool = False,
    word_counts: np.ndarray | None = None,
) -> Posteriors:
    """Posteriors for one block, under equation 1, 2 or 6, or 5 if `dependent`.

    `densities` is (blobs, nodes) and `word_table` (words, nodes), in float32. `weights` is
    (pictures, levels, clusters) and `log_priors` (pictures, clusters), with 1 for an axis that is shared.
    Expected word counts are added to `word_counts`.
    """
    pictures = len(items.offsets) - 1
    counting = word_counts is not None
    found = Posteriors(
        np.empty(pictures),
        np.empty((pictures, paths.shape[1]), np.float32),
        np.zeros((pictures, *paths.shape), np.float32),
        np.zeros((len(densities) if counting else 0, densities.shape[1]), np.float32),
    )
    _infer(
        *items,
        densities,
        word_table,
        paths.astype(np.uint32).ravel(),
        np.ascontiguousarray(weights, np.float32).reshape(len(weights), -1),
        np.ascontiguousarray(log_priors, np.float64),
        dependent,
        found.log_likelihoods,
        found.clusters,
        found.levels.reshape(pictures, -1),
        found.responsibilities,
        word_counts if counting else np.zeros((0, 0)),
    )
    return found


@_kernel
def _infer(
    offsets: np.ndarray,
    blobs: np.ndarray,
    words: np.ndarray,
    exponents: np.ndarray,
    densities: np.ndarray,
    word_table: np.ndarray,
    paths: np.ndarray,
    weights: np.ndarray,
    log_priors: np.ndarray,
    dependent: bool,
    log_likelihoods: np.ndarray,
    posteriors: np.ndarray,
    level_counts: np.ndarray,
    responsibilities: np.ndarray,
    word_counts: np.ndarray,
) -> None:
    clusters, cells = posteriors.shape[1], len(paths)
    shares = np.empty((np.diff(offsets).max(), cells), np.float32)
    own_weights, inherited = np.empty(cells, np.float32), np.empty(cells, np.float32)
    pair, mixture = np.empty(densities.shape[1], np.float32), np.empty(clusters, np.float32)
    product, score = np.ones(clusters), np.empty(clusters)
    for d in range(len(posteriors)):
        first, stop, counts = offsets[d], offsets[d + 1], level_counts[d]
        if d < len(weights):
            _widen(weights[d], own_weights)
        _copy(log_priors[min(d, len(log_priors) - 1)], score)
        blob_mass = np.float32(0)
        for i in range(first, stop):
            share, blob, word, exponent = shares[i - first], blobs[i], words[i], exponents[i]
            if blob >= 0 and word >= 0:
                _multiply(densities[blob], word_table[word], pair)
                _share_out(pair, own_weights, paths, mixture, share)
            elif blob >= 0:
                _share_out(densities[blob], own_weights, paths, mixture, share)
            elif dependent:
                if blobs[i - 1] >= 0:
                    _scale(counts, np.float32(1) / blob_mass, inherited)
                _share_out(word_table[word], inherited, paths, mixture, share)
            else:
                _share_out(word_table[word], own_weights, paths, mixture, share)
            blob_mass += exponent
            _add(share, exponent, counts)
            for c in range(clusters):
                product[c] *= mixture[c]
            if i + 1 == stop or exponents[i + 1] != exponent or (i - first) % _RUN == _RUN - 1:
                for c in range(clusters):
                    score[c] += exponent * np.log(product[c])
                    product[c] = 1.0
        log_likelihoods[d] = _softmax(score, posteriors[d])
        if len(word_counts):
            live = np.flatnonzero(posteriors[d])
            for i in range(first, stop):
                share, exponent = shares[i - first], exponents[i]
                if blobs[i] >= 0:
                    _credit(share, exponent, posteriors[d], live, paths, responsibilities[blobs[i]])
                if words[i] >= 0:
                    _credit(share, exponent, posteriors[d], live, paths, word_counts[words[i]])


@_kernel
def _share_out(
    emitted: np.ndarray, weights: np.ndarray, paths: np.ndarray, mixture: np.ndarray, share: np.ndarray
) -> None:
    """For one item, `mixture` becomes p(item | c) and `share` becomes p(l | item, c)."""
    clusters, zero = len(mixture), np.float32(0)
    if clusters == 1:
        total = zero
        for n in range(len(share)):
            share[n] = weights[n] * emitted[n]
            total += share[n]
        mixture[0], nil, inverse = total, total * _NIL_LEVEL, np.float32(1) / total
        for n in range(len(share)):
            share[n] = (share[n] if share[n] > nil else zero) * inverse
        return
    for k in range(len(share)):
        share[k] = weights[k] * emitted[paths[k]]
    mixture[:] = 0
    for start in range(0, len(share), clusters):
        _add(share[start : start + clusters], np.float32(1), mixture)
    for start in range(0, len(share), clusters):
        level = share[start : start + clusters]
        for c in range(clusters):
            level[c] = (level[c] if level[c] > mixture[c] * _NIL_LEVEL else zero) / mixture[c]


@_inlined
def _credit(
    share: np.ndarray,
    exponent: float,
    posterior: np.ndarray,
    live: np.ndarray,
    paths: np.ndarray,
    node_counts: np.ndarray,
) -> None:
    if len(posterior) == 1:
        _add(share, exponent, node_counts)
        return
    for c in live:
        weight = exponent * posterior[c]
        for k in range(c, len(share), len(posterior)):
            node_counts[paths[k]] += weight * share[k]


@_inlined
def _softmax(score: np.ndarray, posterior: np.ndarray) -> float:
    best, total = score.max(), 0.0
    for c in range(len(score)):
        score[c] = np.exp(score[c] - best) if score[c] - best > np.log(_NIL_CLUSTER) else 0.0
        total += score[c]
    _scale(score, 1 / total, posterior)
    return best + np.log(total)


@_inlined
def _widen(weights: np.ndarray, cells: np.ndarray) -> None:
    """Copy weights over levels and clusters, or repeat weights over levels for each cluster."""
    repeats = len(cells) // len(weights)
    if repeats == 1:
        _copy(weights, cells)
    else:
        for level in range(len(weights)):
            cells[level * repeats : (level + 1) * repeats] = weights[level]


# Plain loops, as numba's whole-array arithmetic allocates.
@_inlined
def _copy(values: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(out)):
        out[k] = values[k]


@_inlined
def _scale(values: np.ndarray, factor: float, out: np.ndarray) -> None:
    for k in range(len(out)):
        out[k] = values[k] * factor


@_inlined
def _add(values: np.ndarray, factor: float, totals: np.ndarray) -> None:
    for k in range(len(totals)):
        totals[k] += values[k] * factor


@_inlined
def _multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(out)):
        out[k] = left[k] * right[k]

"""The E step that every model with nodes shares: which cluster made a picture, and which node each item.

Arrays over a picture's levels and clusters are flat in that order, so that the inner loops run over
contiguous memory. Unsigned indices spare those loops numba's check for negative ones.
"""

from typing import NamedTuple

import numpy as np

from wordpix.compiled import compiled
from wordpix.models.blocks import Items
from wordpix.models.tree import level_widths

# A cluster with less than this share of the best posterior passes on no counts. In prediction the share
# is far less, since equation 4 multiplies it by densities.
_NIL_IN_FITTING, _NIL_IN_PREDICTION = 1e-8, 1e-60
# Counts start here, so that none is ever zero.
_TRACE = 1e-18
# This many factors cannot overflow a float64, and then share one logarithm.
_RUN = 8
# Loops shorter than this do not fill the processor's vectors.
_LONG_RUN = 64

_kernel = compiled(fastmath=True, error_model="numpy")
_inlined = compiled(fastmath=True, error_model="numpy", inline="always")


class Posteriors(NamedTuple):
    log_likelihoods: np.ndarray  # (pictures,) less the logs of the densities' scales
    clusters: np.ndarray  # (pictures, clusters)
    levels: np.ndarray  # (pictures, levels, clusters) expected items on each level, given the cluster
    responsibilities: np.ndarray  # (blobs, nodes) times the exponents; empty without `word_counts`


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

    `densities` is (blobs, nodes) and `word_table` (words, nodes). `weights` is
    (pictures, levels, clusters) and `log_priors` (pictures, clusters), with 1 for an axis that is shared.
    With `word_counts`, expected counts are added to it, and the responsibilities overwrite `densities`.
    """
    pictures = len(items.offsets) - 1
    counting, widths = word_counts is not None, level_widths(paths)
    found = Posteriors(
        np.empty(pictures),
        np.empty((pictures, paths.shape[1])),
        np.empty((pictures, *paths.shape)),
        densities if counting else densities[:0],
    )
    _infer(
        *items,
        np.diff(items.offsets).max(),
        densities,
        word_table,
        paths.astype(np.uint32).ravel(),
        min(widths[widths >= _LONG_RUN], default=paths.shape[1]),
        np.ascontiguousarray(weights).reshape(len(weights), -1),
        np.ascontiguousarray(log_priors, np.float64),
        dependent,
        found.log_likelihoods,
        found.clusters,
        found.levels.reshape(pictures, -1),
        np.zeros((0, 0)) if word_counts is None else word_counts,
    )
    return found


@_kernel
def _infer(
    offsets: np.ndarray,
    blobs: np.ndarray,
    words: np.ndarray,
    exponents: np.ndarray,
    most: int,
    densities: np.ndarray,
    word_table: np.ndarray,
    paths: np.ndarray,
    period: int,
    weights: np.ndarray,
    log_priors: np.ndarray,
    dependent: bool,
    log_likelihoods: np.ndarray,
    posteriors: np.ndarray,
    level_counts: np.ndarray,
    word_counts: np.ndarray,
) -> None:
    clusters, cells = posteriors.shape[1], len(paths)
    # An item's count on a level, given the cluster, is its summand there times its factor.
    summands, factors = np.empty((most, cells)), np.empty((most, clusters))
    own_weights, inherited = np.empty(cells), np.empty(cells)
    pair, tile = np.empty(densities.shape[1]), np.empty(period)
    log_nil = np.log(_NIL_IN_FITTING if len(word_counts) else _NIL_IN_PREDICTION)
    product, score, live = np.empty(clusters), np.empty(clusters), np.empty(clusters, np.int64)
    product[:] = 1.0
    for d in range(len(posteriors)):
        first, stop, counts, posterior = offsets[d], offsets[d + 1], level_counts[d], posteriors[d]
        counts[:] = _TRACE
        if d < len(weights):
            _widen(weights[d], own_weights)
        _copy(log_priors[min(d, len(log_priors) - 1)], score)
        blob_mass, current = 0.0, own_weights
        for i in range(first, stop):
            blob, word, exponent, factor = blobs[i], words[i], exponents[i], factors[i - first]
            if blob < 0 and dependent and blobs[i - 1] >= 0:
                _scale(counts, 1 / blob_mass, inherited)
                current = inherited
            blob_mass += exponent
            if blob >= 0 and word >= 0:
                _multiply(densities[blob], word_table[word], pair)
            emitted = word_table[word] if blob < 0 else densities[blob] if word < 0 else pair
            _sum_levels(emitted, current, paths, tile, summands[i - first], factor)
            for c in range(clusters):
                product[c] *= factor[c]
                factor[c] = exponent / factor[c]
            _count_levels(summands[i - first], factor, counts)
            if i + 1 == stop or exponents[i + 1] != exponent or (i - first) % _RUN == _RUN - 1:
                for c in range(clusters):
                    score[c] += exponent * _log(product[c])
                    product[c] = 1.0
        log_likelihoods[d], alive = _softmax(score, log_nil, posterior, live)
        if not len(word_counts):
            continue
        for i in range(first, stop):
            if blobs[i] >= 0:
                densities[blobs[i]] = _TRACE
        for i in range(first, stop):
            summand, factor = summands[i - first], factors[i - first]
            if blobs[i] >= 0:
                _credit(summand, factor, posterior, live[:alive], paths, densities[blobs[i]])
            if words[i] >= 0:
                _credit(summand, factor, posterior, live[:alive], paths, word_counts[words[i]])


@_inlined
def _sum_levels(
    emitted: np.ndarray,
    weights: np.ndarray,
    paths: np.ndarray,
    tile: np.ndarray,
    summands: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For one item, `summands` becomes p(item, l | c) and `sums` becomes p(item | c)."""
    clusters = len(sums)
    if clusters == 1:
        total = 0.0
        for n in range(len(summands)):
            summands[n] = weights[n] * emitted[n]
            total += summands[n]
        sums[0] = total
        return
    sums[:] = 0
    for start in range(0, len(summands), clusters):
        # A level's nodes repeat across the clusters. A narrow level is tiled, to make the runs long.
        first, last = np.int64(paths[start]), np.int64(paths[start + clusters - 1])
        run, length = emitted[first : last + 1], last + 1 - first
        if length < len(tile):
            for c in range(len(tile)):
                tile[c] = emitted[paths[np.uint64(start + c)]]
            run, length = tile, np.int64(len(tile))
        for at in range(0, clusters, length):
            for c in range(length):
                cell, cluster = np.uint64(start + at + c), np.uint64(at + c)
                summand = weights[cell] * run[c]
                summands[cell] = summand
                sums[cluster] += summand


@_inlined
def _count_levels(summands: np.ndarray, factors: np.ndarray, counts: np.ndarray) -> None:
    if len(factors) == 1:
        _add(summands, factors[0], counts)
        return
    for start in range(0, len(summands), len(factors)):
        for c in range(len(factors)):
            counts[np.uint64(start + c)] += summands[np.uint64(start + c)] * factors[c]


@_inlined
def _credit(
    summands: np.ndarray,
    factors: np.ndarray,
    posterior: np.ndarray,
    live: np.ndarray,
    paths: np.ndarray,
    node_counts: np.ndarray,
) -> None:
    if len(posterior) == 1:
        _add(summands, factors[0], node_counts)
        return
    for c in live:
        weight = factors[c] * posterior[c]
        for k in range(c, len(summands), len(posterior)):
            node_counts[paths[np.uint64(k)]] += weight * summands[np.uint64(k)]


@_inlined
def _log(x: float) -> float:
    """The logarithm to 1e-8, in arithmetic that the compiler can vectorise."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between 1/sqrt(2) and sqrt(2)
    mantissa = np.int64(bits - (twos << 52)).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    square = z * z
    return twos * np.log(2) + 2 * z * (
        1 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square / 9)))
    )


@_inlined
def _softmax(score: np.ndarray, log_nil: float, posterior: np.ndarray, live: np.ndarray) -> tuple[float, int]:
    """The log of the total, and how many clusters were put in `live`."""
    best, total, alive = score[0], 0.0, 0
    for c in range(len(score)):
        best = score[c] if score[c] > best else best
    posterior[:] = 0
    for c in range(len(score)):
        if score[c] - best > log_nil:
            posterior[c] = np.exp(score[c] - best)
            total += posterior[c]
            live[alive] = c
            alive += 1
    for c in live[:alive]:
        posterior[c] /= total
    return best + np.log(total), alive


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

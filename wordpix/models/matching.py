"""Pairing a picture's words with its regions, for the C models (section 5.2)."""

from typing import NamedTuple

import numpy as np
import scipy

from wordpix.compiled import compiled
from wordpix.models.blocks import Block, Items
from wordpix.ties import nudges

# Outweighs any log probability, so that every word, and every known label, finds its region.
_MUST = 1e4
# Regions that one node explains can swap words at no cost. Each pair's cost gets a fixed amount of up to
# this many nats, by its place in the picture, and that decides.
_NUDGE = 1e-4


class Terms(NamedTuple):
    """What a matching may do besides section 5.2's, and at what price."""

    null_word: bool  # the last row of the word table is a word that any spare region may take
    one_to_one: bool  # a keyword takes one region. Without a NULL word, the others stand alone
    fertility: np.ndarray | None  # (words,) a keyword takes a Poisson number of regions, with this mean
    null_region: np.ndarray | None  # (words,) a keyword may take no region, at this factor


def match(
    block: Block, densities: np.ndarray, word_table: np.ndarray, node_weights: np.ndarray, terms: Terms
) -> Items:
    """The pairs of greatest likelihood under equation 7, given `node_weights` (pictures or 1, nodes).

    Unless `terms` say otherwise, regions are repeated until they are no fewer than the words, and then
    the words until each region can have one.
    """
    blob_counts, word_counts = np.diff(block.blob_offsets), np.diff(block.word_offsets)
    needed = word_counts * (terms.null_region is None)  # keywords that must have a region
    sizes = blob_counts * np.maximum(-(-needed // blob_counts), 1)
    copies = (
        -(-sizes // np.maximum(word_counts, 1)) if terms.fertility is None else sizes - needed + (needed > 0)
    )
    repeats = word_counts * (1 if terms.one_to_one else copies)
    widths = np.where(word_counts, repeats + (sizes - needed) * (terms.null_word or terms.one_to_one), sizes)
    table = word_table
    if terms.one_to_one and not terms.null_word:
        table = np.vstack([word_table, np.ones_like(word_table[:1])])
    offsets = np.concatenate([[0], sizes.cumsum()])
    columns, choices = np.empty(offsets[-1], np.int64), np.full((len(sizes), widths.max()), -1)
    costs = np.zeros((len(sizes), sizes.max(), widths.max()))
    weights = np.ascontiguousarray(node_weights)
    _costs(
        block.blob_offsets,
        block.word_offsets,
        block.words,
        block.labels,
        sizes,
        densities,
        table,
        weights,
        _bonuses(block.words, sizes.max(), terms),
        repeats,
        widths,
        costs,
        choices,
    )
    costs += _NUDGE * nudges(*costs.shape[1:])
    for d, (start, size, width) in enumerate(
        zip(offsets.tolist(), sizes.tolist(), widths.tolist(), strict=False)
    ):
        columns[start : start + size] = scipy.optimize.linear_sum_assignment(costs[d, :size, :width])[1]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    blobs = block.blob_offsets[owners] + (np.arange(offsets[-1]) - offsets[owners]) % blob_counts[owners]
    known, words = block.labels[blobs], choices[owners, columns]
    words[words == len(word_table)] = -1
    return Items(offsets, blobs, np.where(known >= 0, known, words), np.ones(len(blobs)))


def _bonuses(keywords: np.ndarray, most: int, terms: Terms) -> np.ndarray:
    """(keywords, most) the log of the factor that a keyword's first, second, ... region brings.

    They never rise along a row, so the assignment takes a keyword's copies in order, and is exact.
    """
    bonuses = np.zeros((len(keywords), most))
    if terms.fertility is not None:
        bonuses += np.log(terms.fertility[keywords, None] / np.arange(1, most + 1))
    bonuses[:, 0] += _MUST if terms.null_region is None else -np.log(terms.null_region[keywords])
    return bonuses


@compiled(fastmath=True)
def _costs(
    blob_offsets: np.ndarray,
    word_offsets: np.ndarray,
    words: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    densities: np.ndarray,
    word_table: np.ndarray,
    node_weights: np.ndarray,
    bonuses: np.ndarray,
    repeats: np.ndarray,
    widths: np.ndarray,
    costs: np.ndarray,
    choices: np.ndarray,
) -> None:
    """Fill in costs (pictures, rows, columns) and each column's word.

    A picture's first `repeats` columns are copies of its keywords, and the others the table's last word.
    """
    for d in range(len(sizes)):
        own, weights = (
            words[word_offsets[d] : word_offsets[d + 1]],
            node_weights[min(d, len(node_weights) - 1)],
        )
        if not len(own):
            continue
        repeated = repeats[d]
        for column in range(widths[d]):
            choices[d, column] = own[column % len(own)] if column < repeated else len(word_table) - 1
        regions = blob_offsets[d + 1] - blob_offsets[d]
        for row in range(sizes[d]):
            blob, cost = blob_offsets[d] + row % regions, costs[d, row]
            for column in range(widths[d]):
                if column < len(own) or column == repeated:
                    emitted, frequencies = densities[blob], word_table[choices[d, column]]
                    joint = 1e-37
                    for n in range(len(weights)):
                        joint += weights[n] * emitted[n] * frequencies[n]
                    cost[column] = -np.log(joint) - (2 * _MUST if labels[blob] == choices[d, column] else 0)
                else:
                    cost[column] = cost[column % len(own) if column < repeated else repeated]
            for column in range(repeated):
                cost[column] -= bonuses[word_offsets[d] + column % len(own), column // len(own)]

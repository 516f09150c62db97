"""Pairing a picture's words with its regions, for the C models (section 5.2)."""

import numpy as np
import scipy

from wordpix.compiled import compiled
from wordpix.models.blocks import Block, Items

# Outweighs any log probability, so that every word, and every known label, finds its region.
_MUST = 1e4
# A density counts as at least this: too little to matter, but it keeps products clear of slow denormals.
_LEAST = np.float32(1e-12)


def match(
    block: Block, densities: np.ndarray, word_table: np.ndarray, node_weights: np.ndarray, null: bool
) -> Items:
    """The pairs of greatest likelihood under equation 7, given `node_weights` (pictures or 1, nodes).

    Regions are repeated until they are no fewer than the words, and then the words until each region
    can have one. With `null`, the last row of `word_table` is a word that any spare region may take.
    """
    blob_counts, word_counts = np.diff(block.blob_offsets), np.diff(block.word_offsets)
    sizes = blob_counts * np.maximum(-(-word_counts // blob_counts), 1)
    offsets = np.concatenate([[0], sizes.cumsum()])
    words, widths = np.empty(offsets[-1], np.int64), sizes.copy()
    costs = np.zeros((len(sizes), sizes.max(), 3 * sizes.max()))
    choices = np.full((len(sizes), costs.shape[2]), -1)
    weights = np.ascontiguousarray(node_weights, np.float32)
    _costs(
        block.blob_offsets,
        block.word_offsets,
        block.words,
        block.labels,
        sizes,
        np.maximum(densities, _LEAST),
        word_table,
        weights,
        null,
        costs,
        choices,
        widths,
    )
    for d, (start, size, width) in enumerate(
        zip(offsets.tolist(), sizes.tolist(), widths.tolist(), strict=False)
    ):
        words[start : start + size] = scipy.optimize.linear_sum_assignment(costs[d, :size, :width])[1]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    blobs = block.blob_offsets[owners] + (np.arange(offsets[-1]) - offsets[owners]) % blob_counts[owners]
    known = block.labels[blobs]
    return Items(
        offsets, blobs, np.where(known >= 0, known, choices[owners, words]), np.ones(len(blobs), np.float32)
    )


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
    null: bool,
    costs: np.ndarray,
    choices: np.ndarray,
    widths: np.ndarray,
) -> None:
    """Fill in costs (pictures, rows, columns), each column's word, and each picture's number of columns."""
    for d in range(len(sizes)):
        own, weights = (
            words[word_offsets[d] : word_offsets[d + 1]],
            node_weights[min(d, len(node_weights) - 1)],
        )
        if not len(own):
            continue
        repeated = len(own) * -(-sizes[d] // len(own))
        widths[d] = repeated + (sizes[d] - len(own) if null else 0)
        for column in range(widths[d]):
            choices[d, column] = own[column % len(own)] if column < repeated else len(word_table) - 1
        regions = blob_offsets[d + 1] - blob_offsets[d]
        for row in range(sizes[d]):
            blob, cost = blob_offsets[d] + row % regions, costs[d, row]
            for column in range(widths[d]):
                if column < len(own) or column == repeated:
                    emitted, frequencies = densities[blob], word_table[choices[d, column]]
                    joint = np.float32(1e-37)
                    for n in range(len(weights)):
                        joint += weights[n] * emitted[n] * frequencies[n]
                    cost[column] = -np.log(joint) - (2 * _MUST if labels[blob] == choices[d, column] else 0)
                else:
                    cost[column] = cost[column % len(own) if column < repeated else repeated]
            for column in range(len(own)):
                cost[column] -= _MUST

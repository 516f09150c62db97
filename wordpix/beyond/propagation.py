"""Loopy belief propagation among the blobs of each picture, whose hidden labels are words."""

import numpy as np

from wordpix.compiled import compiled
from wordpix.corpus import Corpus
from wordpix.ties import largest

_SWEEPS = 4  # over the edges, forwards and backwards in turn
_REACH = 4  # without `neighbours`, a blob is joined to this many on either side in its picture's list
_LEAST = 1e-200  # of a context, so that some word always keeps a chance


def edges_of(corpus: Corpus) -> np.ndarray:
    """(edges, 2) rows of `corpus.blobs`, in order. Two are joined, once, if either lists the other."""
    owners, near = corpus.blob_pictures, corpus.neighbours
    firsts = corpus.blob_offsets[owners]
    if near is None:
        places = np.arange(len(owners)) - firsts
        near = (places[:, None] + 1 + np.arange(_REACH)) % corpus.blob_counts[owners, None]
    rows, columns = np.nonzero(near >= 0)
    low, high = np.sort([rows, firsts[rows] + near[rows, columns]], axis=0)
    return np.column_stack(np.divmod(np.unique((low * len(owners) + high)[low != high]), len(owners)))


def context_of(corpus: Corpus, chances: np.ndarray, table: np.ndarray, candidates: int) -> np.ndarray:
    """(blobs, words) the product of the messages that reach each blob, scaled so that the largest is 1.

    `chances` (blobs, words) are each blob's alone. `table` (words, words), symmetric and positive, says how
    well two words go side by side. A blob speaks for its likeliest `candidates`, but hears of every word.
    """
    kept, edges, context = min(candidates, len(table)), edges_of(corpus), np.ones(chances.shape)
    words = largest(chances, kept)
    beliefs = np.take_along_axis(chances, words, axis=1)
    _propagate(edges, np.searchsorted(edges[:, 0], corpus.blob_offsets), words, beliefs, table, context)
    return context


@compiled(error_model="numpy")
def _propagate(
    edges: np.ndarray,
    edge_offsets: np.ndarray,
    words: np.ndarray,
    beliefs: np.ndarray,
    table: np.ndarray,
    context: np.ndarray,
) -> None:
    message = np.empty(len(table))
    for picture in range(len(edge_offsets) - 1):
        own = edges[edge_offsets[picture] : edge_offsets[picture + 1]]
        cavities = _cavities(own, words, beliefs, table)
        for e in range(len(own)):
            for side in range(2):
                heard, largest = context[own[e, 1 - side]], 0.0
                message.fill(0)
                for i in range(words.shape[1]):
                    weight, row = cavities[e, side, i], table[words[own[e, side], i]]
                    for word in range(len(row)):
                        message[word] += weight * row[word]
                for word in range(len(heard)):
                    heard[word] *= message[word]
                    largest = max(largest, heard[word])
                for word in range(len(heard)):
                    heard[word] = max(heard[word] / largest, _LEAST)


@compiled(error_model="numpy")
def _cavities(edges: np.ndarray, words: np.ndarray, beliefs: np.ndarray, table: np.ndarray) -> np.ndarray:
    """(edges, 2, candidates) what each end of an edge believes, leaving out what the other end told it."""
    kept = words.shape[1]
    heard, cavities = np.ones((len(edges), 2, kept)), np.empty((len(edges), 2, kept))
    for sweep in range(_SWEEPS + 1):
        for step in range(len(edges)):
            e = len(edges) - 1 - step if sweep % 2 else step
            for side in range(2):
                total = 0.0
                for i in range(kept):
                    cavities[e, side, i] = beliefs[edges[e, side], i] / heard[e, side, i]
                    total += cavities[e, side, i]
                for i in range(kept):
                    cavities[e, side, i] /= total
            if sweep == _SWEEPS:  # the last one only reads
                continue
            for side in range(2):
                here, there = edges[e, side], edges[e, 1 - side]
                for i in range(kept):
                    total = 0.0
                    for j in range(kept):
                        total += cavities[e, 1 - side, j] * table[words[here, i], words[there, j]]
                    heard[e, side, i] = total
                    beliefs[here, i] = cavities[e, side, i] * total
    return cavities

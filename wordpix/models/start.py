"""First parameters for nodes. A tree started at random wastes its branches, so like pictures share them."""

import numpy as np
import scipy

from wordpix.corpus import Corpus
from wordpix.models.base import normalized
from wordpix.models.tree import level_widths

_ROUNDS = 4
_CELLS = 2**25  # of the (pictures, words) table that is split: a larger corpus leaves out its rarest words


def group_pictures(
    corpus: Corpus, encoded: np.ndarray, paths: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """(pictures,) a first cluster for each, by splitting on words and mean blobs from the root down."""
    groups = np.zeros(len(corpus), np.int64)
    if paths.shape[1] == 1:
        return groups
    widths = np.unique(level_widths(paths))
    points, above = _summaries(corpus, encoded), 1
    for width in widths[widths > 1]:
        for members in _members(groups, above):
            if len(members):
                groups[members] += above * _split(points[members], width // above, random)
        above = width
    return groups


def seed_nodes(
    corpus: Corpus, paths: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each node a blob (nodes,) from the pictures below it, and word frequencies (words, nodes)."""
    has_word = corpus.word_matrix()
    prior = normalized(has_word.sum(axis=0) + 0.01)
    below = {width: _members(groups % width, width) for width in set(level_widths(paths))}
    everyone, sizes = np.arange(len(corpus)), corpus.blob_counts
    seeds, tables = [], []
    for width in level_widths(paths):
        for members in below[width]:
            picture = random.choice(members if len(members) else everyone)
            seeds.append(corpus.blob_offsets[picture] + random.integers(sizes[picture]))
            counts = has_word[members].sum(axis=0) if len(members) < len(corpus) else 0
            tables.append(normalized(counts + 3 * prior))
    return np.array(seeds), np.array(tables).T.copy()


def _members(groups: np.ndarray, count: int) -> list[np.ndarray]:
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups, minlength=count).cumsum()[:-1])


def _summaries(corpus: Corpus, encoded: np.ndarray) -> np.ndarray:
    """A point for each picture, in which blobs and words have equal spread."""
    if corpus.has_tokens:
        ones = np.ones(len(encoded))
        blobs = scipy.sparse.csr_array((ones, encoded, corpus.blob_offsets)).toarray()
    else:
        blobs = corpus.mean_over_blobs(encoded[:, : encoded.shape[1] // 2])
    common = np.argsort(-corpus.word_frequencies(), kind="stable")[: max(_CELLS // len(corpus), 1)]
    parts = [
        part.astype(np.float64, copy=False)
        for part in (blobs, corpus.word_matrix().take(np.sort(common), axis=1))
    ]
    return np.hstack([part / np.sqrt(part.var(axis=0).sum() + 1e-9) for part in parts])


def _split(points: np.ndarray, parts: int, random: np.random.Generator) -> np.ndarray:
    """Equal parts, by cutting across the direction of greatest spread again and again."""
    if parts == 1 or len(points) < 2:
        return np.zeros(len(points), np.int64)
    centred = points - points.mean(axis=0)
    along = random.standard_normal(len(points), np.float32)  # the draws that a seed has always given
    for _ in range(_ROUNDS):
        along = centred @ (along @ centred)
        along /= np.abs(along).max() + 1e-20
    along = along.round(9)  # so that equal pictures keep their order
    half = parts // 2
    low, high = np.split(np.argsort(along, kind="stable"), [len(points) * half // parts])
    labels = np.empty(len(points), np.int64)
    labels[low], labels[high] = (
        _split(points[low], half, random),
        half + _split(points[high], parts - half, random),
    )
    return labels

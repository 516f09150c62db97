"""Stochastic EM (section 7.1): the hidden variables are drawn from their posterior, and then counted."""

import numpy as np

from wordpix.models.base import normalized
from wordpix.models.blocks import Items
from wordpix.models.nodes import choose
from wordpix.models.posteriors import Posteriors, infer


def infer_by_drawing(
    random: np.random.Generator,
    items: Items,
    densities: np.ndarray,
    word_table: np.ndarray,
    paths: np.ndarray,
    weights: np.ndarray,
    log_priors: np.ndarray,
    dependent: bool,
    word_counts: np.ndarray,
) -> Posteriors:
    """As `infer`, but each picture is in one drawn cluster, and each of its items on one drawn level."""
    found = infer(items, densities, word_table, paths, weights, log_priors, dependent)
    pictures = np.arange(len(found.clusters))
    owners, clusters = pictures.repeat(np.diff(items.offsets)), choose(found.clusters, pictures, random)
    nodes, has_blob, has_word = paths.T[clusters[owners]], items.blobs >= 0, items.words >= 0

    emitted = np.ones(nodes.shape)
    emitted[has_blob] = densities[items.blobs[has_blob, None], nodes[has_blob]]
    emitted[has_word] *= word_table[items.words[has_word, None], nodes[has_word]]
    chances = emitted * np.broadcast_to(weights, found.levels.shape)[pictures, :, clusters][owners]
    if dependent:
        inherited = np.add.reduceat(normalized(chances) * has_blob[:, None], items.offsets[:-1])
        chances[~has_blob] = emitted[~has_blob] * inherited[owners[~has_blob]]
    levels = choose(chances, np.arange(len(owners)), random)
    drawn, responsibilities = paths[levels, clusters[owners]], np.zeros_like(densities)

    np.add.at(responsibilities, (items.blobs[has_blob], drawn[has_blob]), items.exponents[has_blob])
    np.add.at(word_counts, (items.words[has_word], drawn[has_word]), items.exponents[has_word])
    # The other clusters keep their expected counts, which only p(l | c, d) reads.
    found.levels[pictures, :, clusters] = 0
    np.add.at(found.levels, (owners, levels, clusters[owners]), items.exponents)
    found.clusters[:] = np.arange(paths.shape[1]) == clusters[:, None]
    return found._replace(responsibilities=responsibilities)

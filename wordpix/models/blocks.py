"""A corpus in blocks of pictures whose blobs x nodes table stays in cache."""

from typing import NamedTuple

import numpy as np

from wordpix.corpus import Corpus, gather_rows

_CELLS = 2**18


class Items(NamedTuple):
    """The factors of a picture's likelihood: a blob, a word, or a pair. Lone words come last."""

    offsets: np.ndarray  # (pictures + 1,)
    blobs: np.ndarray  # row in the block, or -1
    words: np.ndarray  # or -1
    exponents: np.ndarray


class Block(NamedTuple):
    pictures: np.ndarray  # positions in the corpus
    encoded: np.ndarray  # the blobs
    blob_offsets: np.ndarray
    words: np.ndarray
    word_offsets: np.ndarray
    labels: np.ndarray  # (blobs,) the word that a blob is known to show, or -1
    items: Items


def make_blocks(
    corpus: Corpus,
    encoded: np.ndarray,
    nodes: int,
    most: tuple[int, int] | None = None,
    pictures: np.ndarray | None = None,
    labels: np.ndarray | None = None,
) -> list[Block]:
    """Blocks of `pictures` (all by default), in which each blob and each word is an item.

    `most` is (N_b, N_w) of equation 1, which gives the items their exponents; without it they are 1.
    A blob with one of the `labels` forms a pair with it.
    """
    pictures = np.arange(len(corpus)) if pictures is None else pictures
    labels = np.full(len(encoded), -1) if labels is None else labels
    size = max(1, int(_CELLS / (max(nodes, 256) * corpus.blob_counts.mean())))
    blocks = []
    for chosen in np.split(pictures, range(size, len(pictures), size)):
        blob_rows, blob_offsets = gather_rows(corpus.blob_offsets, chosen)
        word_rows, word_offsets = gather_rows(corpus.word_offsets, chosen)
        words, known = corpus.words[word_rows], labels[blob_rows]
        items = _lone_items(blob_offsets, known, word_offsets, words, most)
        blocks.append(Block(chosen, encoded[blob_rows], blob_offsets, words, word_offsets, known, items))
    return blocks


def _lone_items(
    blob_offsets: np.ndarray,
    labels: np.ndarray,
    word_offsets: np.ndarray,
    words: np.ndarray,
    most: tuple[int, int] | None,
) -> Items:
    counts = np.diff([blob_offsets, word_offsets])
    owners = np.repeat(np.tile(np.arange(counts.shape[1]), 2), counts.ravel())
    exponents = np.ones(counts.shape) if most is None else np.array(most)[:, None] / np.maximum(counts, 1)
    order = np.argsort(owners, kind="stable")
    return Items(
        blob_offsets + word_offsets,
        np.concatenate([np.arange(len(labels)), np.full(len(words), -1)])[order],
        np.concatenate([labels, words])[order],
        np.repeat(exponents.ravel(), counts.ravel())[order],
    )

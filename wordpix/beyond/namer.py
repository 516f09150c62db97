"""Region names from keywords alone: the kernel annotator's first guesses, refined by self-training.

Each round shares every training blob among its own picture's words, and regresses those shares on
the blobs' codes. Two things keep "sky" from swallowing "bird": a word's scores are divided by the
number of blobs that it usually takes, and every keyword must take some of its picture.
"""

from collections.abc import Iterator

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from wordpix.beyond.annotator import AnnotatorSettings, KernelAnnotator, blob_shares
from wordpix.beyond.kernels import inverse_root
from wordpix.beyond.points import word_pairs
from wordpix.corpus import Corpus

_RIDGE = 1.0
_SOFTENING = 0.55  # self-training is too sure of itself; this power restores its calibration
_ROUNDS = 3  # of rescaling, towards each keyword's least share


class NamerSettings(AnnotatorSettings):
    iterations: int = Field(15, ge=0)
    least_share: float = Field(0.2, ge=0, le=1)  # of a picture, as a part of an even split among its words
    balance: float = Field(1.0, ge=0, le=2)  # in prediction, a word is divided by its blobs to this power


class RegionNamer(KernelAnnotator):
    """Its keywords for whole pictures are the kernel annotator's."""

    settings_type = NamerSettings
    settings: NamerSettings

    def _refine_regions(self, corpus: Corpus) -> Iterator[int]:
        codes, pictures = (
            np.empty((len(corpus.blobs), len(self.basis_)), np.float32),
            corpus.word_frequencies(),
        )
        blobs, keywords = word_pairs(corpus)
        words, first, start = corpus.words[keywords], [], 0
        for _, likeness in self._likenesses(corpus):
            codes[start : (start := start + len(likeness))] = likeness @ self.basis_
            first.append(likeness @ self.region_weights_)
        root = inverse_root((codes.T @ codes).astype(np.float64), _RIDGE).astype(np.float32)
        evidence = np.square(np.vstack(first)[blobs, words].clip(0))
        areas, least = blob_shares(corpus)[blobs], self.settings.least_share / corpus.word_counts
        for iteration in range(1, self.settings.iterations + 1):
            shares = share_out(evidence, blobs, keywords, areas, least[corpus.word_pictures]).astype(
                np.float32
            )
            table = csr_array((shares, (blobs, words)), (len(codes), len(pictures)))
            weights, taken = root @ (root.T @ (table.T @ codes).T), table.sum(axis=0) + 1
            evidence = np.square((codes @ weights)[blobs, words].clip(0)) * (pictures / taken)[words]
            self.region_weights_ = self.basis_ @ weights
            self.word_scales_ = (taken / taken.max()) ** -self.settings.balance
            yield iteration

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return super()._predict_regions(corpus, rule) ** _SOFTENING


def share_out(
    evidence: np.ndarray, blobs: np.ndarray, keywords: np.ndarray, areas: np.ndarray, least: np.ndarray
) -> np.ndarray:
    """(pairs,) shares that sum to 1 a blob, with each keyword raised towards its `least` area."""
    shares = evidence + 1e-6
    for _ in range(_ROUNDS):
        shares /= np.bincount(blobs, shares)[blobs]
        shares *= np.maximum(least / np.bincount(keywords, shares * areas), 1)[keywords]
    return shares / np.bincount(blobs, shares)[blobs]

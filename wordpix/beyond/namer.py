"""Region names from keywords alone: the kernel annotator's first guesses, refined by self-training.

Each round shares every training blob among its own picture's words, and regresses those shares on
the blobs' codes. Two things keep "sky" from swallowing "bird": a word's scores are divided by the
number of blobs that it usually takes, and every keyword must take some of its picture.
"""

from collections.abc import Iterator

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.annotator import AnnotatorSettings, KernelAnnotator, blob_shares
from wordpix.beyond.kernels import inverse_root, times_root
from wordpix.beyond.points import word_pairs
from wordpix.corpus import Corpus

_RIDGE = 1.0
_SOFTENING = 0.55  # self-training is too sure of itself; this power restores its calibration
_ROUNDS = 3  # of rescaling, towards each keyword's least share
_KEPT_CELLS = 2**27  # a larger kernel of blobs and landmarks is made anew in each round


class NamerSettings(AnnotatorSettings):
    iterations: int = Field(15, ge=0)
    least_share: float = Field(0.2, ge=0, le=1)  # of a picture, as a part of an even split among its words
    balance: float = Field(1.0, ge=0, le=2)  # in prediction, a word is divided by its blobs to this power


class RegionNamer(KernelAnnotator):
    """Its keywords for whole pictures are the kernel annotator's."""

    settings_type = NamerSettings
    settings: NamerSettings

    def _refine_regions(self, corpus: Corpus) -> Iterator[int]:
        kept = list(self._likenesses(corpus)) if len(corpus.blobs) * len(self.basis_) <= _KEPT_CELLS else None
        moments = np.zeros(self.basis_.shape)
        pictures, scales = corpus.word_frequencies(), np.ones(len(self.prior_))
        for iteration in range(1, self.settings.iterations + 1):
            products, taken = np.zeros((len(pictures), len(moments))), np.ones(len(pictures))
            for part, likeness in kept or self._likenesses(corpus):
                words, shares = self._shares(part, likeness, scales)
                products[words] += shares @ likeness
                taken[words] += shares.sum(axis=1)
                if iteration == 1:  # in the same pass, as a large corpus's kernel is not kept
                    codes = times_root(likeness, self.basis_)
                    moments += codes.T @ codes
            if iteration == 1:
                root = self.basis_ @ inverse_root(moments, _RIDGE)
            self.region_weights_, scales = root @ (products @ root).T, pictures / taken
            self.word_scales_ = (taken / taken.max()) ** -self.settings.balance
            yield iteration

    def _shares(
        self, part: Corpus, likeness: np.ndarray, scales: np.ndarray
    ) -> tuple[np.ndarray, "scipy.sparse.csr_array"]:
        """The words that this part has, and (those words, blobs) how each blob is shared among them."""
        blobs, keywords = word_pairs(part)
        words, rows = np.unique(part.words[keywords], return_inverse=True)
        scores = (likeness @ self.region_weights_[:, words])[blobs, rows]
        evidence = np.square(scores.clip(0)) * scales[words[rows]]
        least = (self.settings.least_share / part.word_counts)[part.word_pictures]
        shares = share_out(evidence, blobs, keywords, blob_shares(part)[blobs], least)
        return words, scipy.sparse.csr_array((shares, (rows, blobs)), (len(words), len(likeness)))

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

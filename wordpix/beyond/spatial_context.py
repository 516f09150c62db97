"""Spatial context, after Carbonetto, de Freitas and Barnard (2004). The equations are in docs/successors.md.

Each blob comes from the Gaussian of a word, as in `word-gaussians`. But a new picture's blobs are named
together: a Markov random field favours the words that were often found side by side.
"""

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.points import word_pairs
from wordpix.beyond.propagation import context_of, edges_of
from wordpix.beyond.word_gaussians import Pairs, WordGaussians, WordGaussiansSettings
from wordpix.corpus import Corpus


class SpatialContextSettings(WordGaussiansSettings):
    strength: float = Field(0.25, ge=0, le=10)  # the power of the affinities; 0 gives word-gaussians
    smoothing: float = Field(10.0, ge=0.01)  # edges added to those seen and to those expected by chance
    candidates: int = Field(8, ge=1)  # the words for which a blob speaks to its neighbours


class SpatialContext(WordGaussians):
    """`affinities_` (words, words) is how much more often than by chance two words are neighbours."""

    settings_type = SpatialContextSettings
    settings: SpatialContextSettings

    def _maximize(self, statistics: tuple[Pairs, np.ndarray]) -> None:
        super()._maximize(statistics)
        data, shares = statistics
        corpus, (blobs, keywords) = data.corpus, word_pairs(data.corpus)
        shape = len(corpus.blobs), len(self.prior_)
        named = scipy.sparse.csr_array((shares, (blobs, corpus.words[keywords])), shape)
        one, other = edges_of(corpus).T
        seen = (named[one].T @ named[other]).toarray()
        seen = seen + seen.T
        by_chance = np.outer(seen.sum(axis=0), seen.sum(axis=0)) / max(seen.sum(), 1)
        self.affinities_ = (seen + self.settings.smoothing) / (by_chance + self.settings.smoothing)

    def _name(self, corpus: Corpus, logs: np.ndarray) -> np.ndarray:
        alone = super()._name(corpus, logs)
        table = self.affinities_**self.settings.strength
        return alone * context_of(corpus, alone, table, self.settings.candidates)

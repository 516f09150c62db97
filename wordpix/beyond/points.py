"""Blobs as standardised points, whether they are features or tokens."""

import numpy as np

from wordpix.corpus import Corpus, gather_rows
from wordpix.models.base import Model
from wordpix.models.emissions import Tokens
from wordpix.models.scaling import fit_scaling, scaled


class PointModel(Model):
    """A token has an axis of its own, or a random direction if there are too many. An unseen one is 0."""

    token_features = 512

    def _fit_points(self, corpus: Corpus, random: np.random.Generator) -> np.ndarray:
        if corpus.has_tokens:
            self.tokens_ = np.unique(corpus.blobs)
            count, most = len(self.tokens_), self.token_features
            places = np.eye(count) * count**0.5 if count <= most else random.normal(size=(count, most))
            self.places_ = np.pad(places, [(0, 1), (0, 0)])
        else:
            self.centre_, self.axes_ = fit_scaling(corpus.blobs, self.settings.components)
        return self._points(corpus)

    def _points(self, corpus: Corpus) -> np.ndarray:
        """(blobs, features) of mean square about 1."""
        if corpus.has_tokens:
            return self.places_[Tokens.encode(corpus.blobs, self.tokens_)].astype(np.float64, copy=False)
        return scaled(corpus.blobs, self.centre_, self.axes_)


def word_pairs(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Every blob with every word of its picture: (pairs,) rows of `corpus.blobs`, and of `corpus.words`."""
    keywords, offsets = gather_rows(corpus.word_offsets, corpus.blob_pictures)
    return np.repeat(np.arange(len(corpus.blobs)), np.diff(offsets)), keywords

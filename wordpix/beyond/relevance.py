"""The continuous relevance model, CRM (Lavrenko, Manmatha and Jeon, NIPS 2003).

A picture resembles one training picture J. Its blobs are drawn from Gaussian kernels on J's blobs,
and its words from J's words, smoothed towards the prior:
p(w | B) is proportional to the sum over J of p(w | J) times the product over b of p(b | J).
"""

from collections.abc import Iterator

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.kernels import draw_rows, squared_distances
from wordpix.beyond.points import PointModel
from wordpix.corpus import Corpus
from wordpix.measures.annotation import prediction_score
from wordpix.models.base import ModelSettings

_VARIANCES = 2.0 ** np.arange(-3, 4)
_TRIAL_BLOBS = 2400
_CELLS = 2**22


class RelevanceSettings(ModelSettings):
    iterations: int = Field(1, ge=0)  # accepted as by every model; there is nothing to iterate
    variance: float | None = Field(None, gt=0)  # of the kernels; None chooses it by leave-one-out
    smoothing: float = Field(1.0, gt=0)  # the prior's weight in p(w | J), in words


class RelevanceModel(PointModel):
    settings_type = RelevanceSettings
    settings: RelevanceSettings
    token_features = 128

    def _fit(self, corpus: Corpus) -> Iterator[int]:
        random = np.random.default_rng(self.settings.seed)
        self.points_, self.blob_offsets_ = self._fit_points(corpus, random), corpus.blob_offsets
        self.words_, self.word_offsets_ = corpus.words, corpus.word_offsets
        self.variance_ = self.settings.variance or self._best_variance(corpus, random)
        yield 1

    def _best_variance(self, corpus: Corpus, random: np.random.Generator) -> float:
        """The one under which some training pictures' words are best predicted from the other pictures."""
        pictures = round(_TRIAL_BLOBS / corpus.blob_counts.mean())
        chosen = draw_rows(corpus.mean_over_blobs(self.points_), pictures, random)
        trial = corpus.take(chosen)
        if not len(trial.words):
            return 1.0
        scores = []
        for variance in _VARIANCES:
            logs = np.vstack(list(self._picture_logs(trial, variance)))
            logs[np.arange(len(chosen)), chosen] = -1e30
            scores.append(prediction_score(self._words_given(logs), trial.word_matrix()))
        return float(_VARIANCES[np.argmax(scores)])

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        return np.vstack([self._words_given(logs) for logs in self._picture_logs(corpus, self.variance_)])

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return np.vstack([self._words_given(logs) for _, logs in self._blob_logs(corpus, self.variance_)])

    def _picture_logs(self, corpus: Corpus, variance: float) -> Iterator[np.ndarray]:
        return (
            np.add.reduceat(logs, part.blob_offsets[:-1]) for part, logs in self._blob_logs(corpus, variance)
        )

    def _blob_logs(self, corpus: Corpus, variance: float) -> Iterator[tuple[Corpus, np.ndarray]]:
        """Parts of the corpus, each with (blobs, training pictures) log p(b | J) less a constant a blob."""
        counts = np.diff(self.blob_offsets_)
        shares = np.repeat(1 / counts, counts).astype(np.float32)
        means = scipy.sparse.csr_array((shares, np.arange(len(shares)), self.blob_offsets_))
        size = max(1, int(_CELLS / (len(self.points_) * corpus.blob_counts.mean())))
        for start in range(0, len(corpus), size):
            part = corpus.take(slice(start, start + size))
            logs = squared_distances(self.points_, self._points(part))
            logs -= logs.min(axis=0)
            logs *= np.float32(-0.5 / variance)
            # The floor keeps float32 clear of denormals, which are slow.
            yield part, np.log(means @ np.exp(np.maximum(logs, -75, out=logs), out=logs)).T

    def _words_given(self, logs: np.ndarray) -> np.ndarray:
        smoothing = self.settings.smoothing
        weights = scipy.special.softmax(logs.astype(np.float64), axis=1)
        weights /= np.diff(self.word_offsets_) + smoothing
        shape = weights.shape[1], len(self.prior_)
        words = scipy.sparse.csr_array((np.ones(len(self.words_)), self.words_, self.word_offsets_), shape)
        return weights @ words + smoothing * weights.sum(axis=1, keepdims=True) * self.prior_

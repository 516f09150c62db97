"""The continuous relevance model, CRM (Lavrenko, Manmatha and Jeon, NIPS 2003).

A picture resembles one training picture J. Its blobs are drawn from Gaussian kernels on J's blobs,
and its words from J's words, smoothed towards the prior:
p(w | B) is proportional to the sum over J of p(w | J) times the product over b of p(b | J).

With a `shortlist`, J runs only over the training pictures nearest to the new picture's nearest anchor.
Anchors are a fixed number of training pictures, so a prediction's cost does not grow with the corpus.
"""

from collections.abc import Iterator

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.kernels import draw_rows
from wordpix.beyond.points import PointModel
from wordpix.compiled import compiled
from wordpix.corpus import Corpus
from wordpix.measures.annotation import prediction_score
from wordpix.models.base import ModelSettings
from wordpix.models.emissions import exponentiate
from wordpix.ties import largest, rounded

_VARIANCES = 2.0 ** np.arange(-3, 4)  # each kernel is the square of the next
_LEAST_LOG = -75.0  # of a kernel, so that one odd blob cannot rule a picture out
_TRIAL_BLOBS = 2400
_CELLS = 2**22
_LEAST_BLOBS = 64  # compared at once; with fewer, the time goes in reading the training blobs
_ANCHORS = 1000


class RelevanceSettings(ModelSettings):
    iterations: int = Field(1, ge=0)  # accepted as by every model; there is nothing to iterate
    variance: float | None = Field(None, gt=0)  # of the kernels; None chooses it by leave-one-out
    smoothing: float = Field(1.0, gt=0)  # the prior's weight in p(w | J), in words
    shortlist: int | None = Field(None, ge=1)  # training pictures to compare with; None is all, and exact


class RelevanceModel(PointModel):
    settings_type = RelevanceSettings
    settings: RelevanceSettings
    token_features = 128

    def _fit(self, corpus: Corpus) -> Iterator[int]:
        random = np.random.default_rng(self.settings.seed)
        self.points_, self.blob_offsets_ = self._fit_points(corpus, random), corpus.blob_offsets
        self.words_, self.word_offsets_ = corpus.words, corpus.word_offsets
        if self.settings.shortlist:
            looks = _looks(corpus, self.points_)
            # A generator of its own leaves the variance's trial pictures as they are without a shortlist.
            self.anchors_ = looks[draw_rows(looks, _ANCHORS, random.spawn(1)[0])]
            count = min(self.settings.shortlist, len(corpus))
            self.shortlists_ = np.array(
                [np.sort(largest((looks @ anchor)[None], count)[0]) for anchor in self.anchors_]
            )
        self.variance_ = self.settings.variance or self._best_variance(corpus, random)
        yield 1

    def _best_variance(self, corpus: Corpus, random: np.random.Generator) -> float:
        """The one under which some training pictures' words are best predicted from the other pictures."""
        pictures = round(_TRIAL_BLOBS / corpus.blob_counts.mean())
        chosen = draw_rows(corpus.mean_over_blobs(self.points_), pictures, random)
        trial = corpus.take(chosen)
        if not len(trial.words):
            return 1.0
        predicted, stop = np.empty((len(_VARIANCES), len(trial), len(self.prior_))), 0
        for part, places, known in self._comparisons(trial):
            rows = slice(stop, stop := stop + len(part))
            widest_first = self._blob_logs(part, known, _VARIANCES[-1], len(_VARIANCES))
            for table, logs in zip(predicted[::-1], widest_first, strict=True):
                logs = np.add.reduceat(logs, part.blob_offsets[:-1])
                logs[np.equal.outer(chosen[rows], places)] = -1e30
                table[rows] = self._words_given(logs, known)
        scores = [prediction_score(table, trial.word_matrix()) for table in predicted]
        return float(_VARIANCES[rounded(scores).argmax()])

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        return np.vstack(
            [
                self._words_given(np.add.reduceat(logs, part.blob_offsets[:-1]), known)
                for part, _, known in self._comparisons(corpus)
                for logs in self._blob_logs(part, known, self.variance_)
            ]
        )

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return np.vstack(
            [
                self._words_given(logs, known)
                for part, _, known in self._comparisons(corpus)
                for logs in self._blob_logs(part, known, self.variance_)
            ]
        )

    def _comparisons(self, corpus: Corpus) -> Iterator[tuple[Corpus, np.ndarray, Corpus]]:
        """Parts of the corpus, each with the places of the training pictures that it meets, and those."""
        known = Corpus(self.points_, self.blob_offsets_, self.words_, self.word_offsets_, self.vocabulary_)
        if self.settings.shortlist:
            nearest = rounded(_looks(corpus, self._points(corpus)) @ self.anchors_.T).argmax(axis=1)
            for picture, places in enumerate(self.shortlists_[nearest]):
                yield corpus.take([picture]), places, known.take(places)
        else:
            size = max(1, int(max(_CELLS / len(self.points_), _LEAST_BLOBS) / corpus.blob_counts.mean()))
            for start in range(0, len(corpus), size):
                yield corpus.take(slice(start, start + size)), np.arange(len(known)), known

    def _blob_logs(self, part: Corpus, known: Corpus, variance: float, count: int = 1) -> np.ndarray:
        """(count, blobs, known pictures) log p(b | J) + a constant a blob, with `variance` halved in turn."""
        centres = known.blobs.astype(np.float64, copy=False)  # an older model holds float32
        kernels = centres @ (self._points(part).T / variance)
        kernels -= np.einsum("ij,ij->i", centres, centres)[:, None] / (2 * variance)
        kernels -= kernels.max(axis=0)
        exponentiate(kernels, np.zeros(len(kernels)), _LEAST_LOG)
        means = np.zeros((count, len(known), len(part.blobs)))
        _average_squarings(kernels, known.blob_offsets, means)
        return np.log(means, out=means).transpose(0, 2, 1)

    def _words_given(self, logs: np.ndarray, known: Corpus) -> np.ndarray:
        smoothing = self.settings.smoothing
        weights = scipy.special.softmax(logs, axis=1)
        weights /= known.word_counts + smoothing
        shape = len(known), len(self.prior_)
        words = scipy.sparse.csr_array((np.ones(len(known.words)), known.words, known.word_offsets), shape)
        return weights @ words + smoothing * weights.sum(axis=1, keepdims=True) * self.prior_


def _looks(corpus: Corpus, points: np.ndarray) -> np.ndarray:
    """(pictures, features) the direction of each picture's mean point."""
    means = corpus.mean_over_blobs(points)
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-6)


@compiled(fastmath=True)
def _average_squarings(kernels: np.ndarray, offsets: np.ndarray, means: np.ndarray) -> None:
    """Each picture's mean of its rows of `kernels`, of their squares, of their fourth powers, and so on."""
    least = np.exp(_LEAST_LOG)
    for picture in range(len(offsets) - 1):
        share = 1 / (offsets[picture + 1] - offsets[picture])
        for blob in range(offsets[picture], offsets[picture + 1]):
            for power in range(len(means)):
                row, mean = kernels[blob], means[power, picture]
                for n in range(len(row)):
                    value = max(row[n], least)
                    mean[n] += share * value
                    row[n] = value * value

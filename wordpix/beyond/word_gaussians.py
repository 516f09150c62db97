"""One Gaussian a word (section 8).

Each blob picks one of its picture's words evenly, and is drawn from that word's Gaussian. The
paper's "practical difficulties" are met by shrinking every Gaussian towards that of all blobs.
EM lets a rare word's Gaussian take over what lies around its object, and the densities are far too sure.
So a fit first chooses, on a part of its training pictures, when to stop and a power for the densities.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.points import PointModel, word_pairs
from wordpix.corpus import Corpus
from wordpix.measures.annotation import kl_divergence, prediction_score
from wordpix.models.base import normalized
from wordpix.models.em import EMModel, EMSettings

_POWERS = (1.0, 0.5, 0.25, 0.1, 0.05, 0.02)
_MOST_VALIDATION = 500  # pictures


class Pairs(NamedTuple):
    """Every blob with every word of its picture."""

    corpus: Corpus
    points: np.ndarray
    blobs: np.ndarray  # of each pair
    pairs_of: list[np.ndarray]  # each word
    priors: np.ndarray  # of each pair


class WordGaussiansSettings(EMSettings):
    shrinkage: float = Field(5.0, gt=0)  # the weight, in blobs, of all blobs' Gaussian in each word's
    floor: float = Field(0.2, ge=0.001)  # added to every variance


class WordGaussians(EMModel[Pairs, tuple[Pairs, np.ndarray]], PointModel):
    """`means_` is (words, features); `whitening_` (words, features, features) undoes each covariance."""

    settings_type = WordGaussiansSettings
    settings: WordGaussiansSettings
    takes_tokens = False
    power_ = 1.0

    def _fit(self, corpus: Corpus) -> Iterator[int]:
        stop, self.power_ = self._choose(corpus)
        yield from islice(self._steps(corpus), stop + 1)

    def _steps(self, corpus: Corpus) -> Iterator[int]:
        """The EM loop, which also pauses at the start: even shares may be the best."""
        data = self._start(corpus, np.random.default_rng(self.settings.seed))
        self.history_ = np.zeros(0)
        yield 0
        yield from self._iterate(data, len(corpus))

    def _choose(self, corpus: Corpus) -> tuple[int, float]:
        """The iterations and the power with the best PR, and then KL, on pictures left out of a trial fit."""
        worded = np.random.default_rng(self.settings.seed).permutation(np.flatnonzero(corpus.word_counts))
        aside, rest = np.split(worded, [min(len(worded) // 5, _MOST_VALIDATION)])
        if not len(aside):
            return self.settings.iterations, 1.0
        validation = corpus.take(aside)
        actual, losses = validation.word_matrix(), {}
        for iteration in self._steps(corpus.take(rest)):
            logs = self._log_densities(validation)
            for power in _POWERS:
                words = validation.mean_over_blobs(normalized(self._name(validation, power * logs)))
                loss = -prediction_score(words, actual), kl_divergence(words, actual, self.prior_)
                losses[iteration, power] = tuple(np.round(loss, 9))  # so that a tie goes to the first
        return min(losses, key=losses.__getitem__)

    def _start(self, corpus: Corpus, random: np.random.Generator) -> Pairs:
        points = self._fit_points(corpus, random)
        blobs, keywords = word_pairs(corpus)
        words = corpus.words[keywords]
        pairs_of = np.split(
            np.argsort(words, kind="stable"), np.bincount(words, minlength=len(self.prior_)).cumsum()[:-1]
        )
        data = Pairs(corpus, points, blobs, pairs_of, 1 / np.bincount(blobs)[blobs])
        self._maximize((data, data.priors))
        return data

    def _expect(self, data: Pairs) -> tuple[float, tuple[Pairs, np.ndarray]]:
        _, points, blobs, pairs_of, priors = data
        logs, totals = np.log(priors), np.full(len(points), -np.inf)
        for word, pairs in enumerate(pairs_of):
            logs[pairs] += self._log_density(points[blobs[pairs]], word)
        np.logaddexp.at(totals, blobs, logs)
        return totals[np.isfinite(totals)].sum(), (data, np.exp(logs - totals[blobs]))

    def _maximize(self, statistics: tuple[Pairs, np.ndarray]) -> None:
        (_, points, blobs, pairs_of, _), shares = statistics
        extra, means, covariances = self.settings.shrinkage, [], []
        overall, floor = points.T @ points / len(points), self.settings.floor * np.eye(points.shape[1])
        for pairs in pairs_of:
            own, share = points[blobs[pairs]], shares[pairs]
            mass = share.sum() + extra
            means.append(mean := share @ own / mass)
            covariances.append(
                ((own.T * share) @ own + extra * overall) / mass - np.outer(mean, mean) + floor
            )
        self.means_ = np.array(means)
        self.whitening_ = np.linalg.inv(np.linalg.cholesky(covariances))

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return self._name(corpus, self.power_ * self._log_densities(corpus))

    def _name(self, corpus: Corpus, logs: np.ndarray) -> np.ndarray:
        """(blobs, words) weights, from the tempered log densities."""
        return scipy.special.softmax(logs + np.log(self.prior_ + 1e-300), axis=1)

    def _log_densities(self, corpus: Corpus) -> np.ndarray:
        points = self._points(corpus)
        return np.transpose([self._log_density(points, word) for word in range(len(self.prior_))])

    def _log_density(self, points: np.ndarray, word: int) -> np.ndarray:
        """Up to a constant."""
        white = (points - self.means_[word]) @ self.whitening_[word].T
        return np.log(np.diag(self.whitening_[word])).sum() - np.einsum("ij,ij->i", white, white) / 2

"""One Gaussian a word (section 8).

Each blob picks one of its picture's words evenly, and is drawn from that word's Gaussian. The
paper's "practical difficulties" are met by shrinking every Gaussian towards that of all blobs.
"""

from typing import NamedTuple

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.points import PointModel, word_pairs
from wordpix.corpus import Corpus
from wordpix.models.em import EMModel, EMSettings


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
    token_features = 32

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
        points = self._points(corpus)
        logs = np.transpose([self._log_density(points, word) for word in range(len(self.prior_))])
        return scipy.special.softmax(logs + np.log(self.prior_ + 1e-300), axis=1)

    def _log_density(self, points: np.ndarray, word: int) -> np.ndarray:
        """Up to a constant."""
        white = (points - self.means_[word]) @ self.whitening_[word].T
        return np.log(np.diag(self.whitening_[word])).sum() - np.einsum("ij,ij->i", white, white) / 2

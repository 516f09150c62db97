"""Discrete translation (section 4.1): k-means tokens, then IBM Model 1 without a NULL.

Each word of a picture is emitted by one of its blobs, chosen evenly, from that token's row of a table.
"""

import numpy as np
from pydantic import Field

from wordpix.compiled import compiled
from wordpix.corpus import Corpus
from wordpix.models.base import normalized
from wordpix.models.em import EMModel, EMSettings
from wordpix.models.emissions import Tokens
from wordpix.models.scaling import fit_scaling, scaled

_KMEANS_ROUNDS = 25
_BLOCK = 512


class TranslationSettings(EMSettings):
    iterations: int = Field(50, ge=0)
    tokens: int = Field(500, ge=1)


class Translation(EMModel[tuple[np.ndarray, ...], np.ndarray]):
    """`table_` is (tokens + 1, words). Its last row, for a token never seen with a word, is the prior."""

    settings_type = TranslationSettings
    settings: TranslationSettings

    def _start(self, corpus: Corpus, random: np.random.Generator) -> tuple[np.ndarray, ...]:
        if corpus.has_tokens:
            self.tokens_ = np.unique(corpus.blobs)
        else:
            self.centre_, self.axes_ = fit_scaling(corpus.blobs, self.settings.components)
            self.codebook_ = _k_means(
                scaled(corpus.blobs, self.centre_, self.axes_), self.settings.tokens, random
            )
        data = self._tokenize(corpus), corpus.blob_offsets, corpus.words, corpus.word_offsets
        # One step from a flat table gives the co-occurrence counts.
        self.table_ = np.ones(
            (len(self.tokens_ if corpus.has_tokens else self.codebook_) + 1, len(self.prior_))
        )
        self._step(data)
        return data

    def _expect(self, data: tuple[np.ndarray, ...]) -> tuple[float, np.ndarray]:
        counts = np.zeros_like(self.table_)
        return _align(self.table_, counts, *data), counts

    def _maximize(self, counts: np.ndarray) -> None:
        counts[~counts.any(axis=1)] = self.prior_
        self.table_ = normalized(counts)

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return self.table_[self._tokenize(corpus)]

    def _tokenize(self, corpus: Corpus) -> np.ndarray:
        if corpus.has_tokens:
            return Tokens.encode(corpus.blobs, self.tokens_)
        return _nearest(scaled(corpus.blobs, self.centre_, self.axes_), self.codebook_)


@compiled(error_model="numpy")
def _align(
    table: np.ndarray,
    counts: np.ndarray,
    tokens: np.ndarray,
    blob_offsets: np.ndarray,
    words: np.ndarray,
    word_offsets: np.ndarray,
) -> float:
    """The words' log-likelihood. `counts` gains how often each token is expected to have emitted each."""
    log_likelihood = 0.0
    for d in range(len(blob_offsets) - 1):
        own = tokens[blob_offsets[d] : blob_offsets[d + 1]]
        for word in words[word_offsets[d] : word_offsets[d + 1]]:
            total = 0.0
            for token in own:
                total += table[token, word]
            for token in own:
                counts[token, word] += table[token, word] / total
            log_likelihood += np.log(total / len(own))
    return log_likelihood


def _k_means(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    distinct = np.unique(points, axis=0)
    if len(distinct) <= count:
        return distinct
    start = distinct[random.choice(len(distinct), count, replace=False)]
    # On several threads, scikit-learn's sums round differently from run to run.
    with threadpool_limits(1, "openmp"):
        return KMeans(count, init=start, n_init=1, max_iter=_KMEANS_ROUNDS).fit(points).cluster_centers_


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    centres = centres.astype(np.float64)
    halves = (centres**2).sum(axis=1) / 2
    blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
    return np.concatenate([(block @ centres.T - halves).argmax(axis=1) for block in blocks])

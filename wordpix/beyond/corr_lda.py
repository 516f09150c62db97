"""Correspondence LDA (Blei and Jordan, 2003), by variational EM. The equations are in docs/successors.md.

A picture draws node weights from Dirichlet(alpha), and each blob picks a node by them. Each word picks
one of the picture's blobs evenly, and is emitted by that blob's node.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.points import word_pairs
from wordpix.corpus import Corpus
from wordpix.models.base import normalized
from wordpix.models.dirichlet import fit_dirichlet
from wordpix.models.em import EMModel, EMSettings
from wordpix.models.emissions import Gaussians, Tokens
from wordpix.models.scaling import fit_scaling, scaled
from wordpix.models.tree import MOST_NODES

_CELLS = 2**16  # of a block's (blobs, nodes) table
_PREDICTION_ROUNDS = 3

# Of blobs, as the emission keeps them; of words (words, nodes); the mean of E[log theta] (nodes,).
Counts = tuple[np.ndarray, np.ndarray, np.ndarray]


class CorrLdaSettings(EMSettings):
    nodes: int = Field(500, ge=1, le=MOST_NODES)  # the paper's factors
    start_variance: float | None = Field(None, gt=0)  # of standardised features
    variance_floor: float = Field(1.0, ge=0.001)  # narrower nodes overfit, and overrule the words
    alpha: float = Field(1.0, ge=0.05)  # the first value of each node's Dirichlet parameter
    smoothing: float = Field(0.1, ge=0.001)  # the Dirichlet prior on a node's words, and on its tokens


@dataclass
class Block:
    """Some pictures and their variational parameters, which are kept so that the bound cannot fall."""

    pictures: Corpus
    encoded: np.ndarray
    blobs: np.ndarray  # (pairs,) as `word_pairs` gives them
    keywords: np.ndarray
    links: np.ndarray  # (pairs,) lambda: the chance that the keyword picked the blob
    log_weights: np.ndarray  # (pictures, nodes) E[log theta]


class CorrLda(EMModel[list[Block], Counts]):
    """`word_table_` (words, nodes) holds Dirichlet parameters, as does `blob_table_` for tokens.

    `alpha_` is (nodes,), and `history_` the variational bound.
    """

    settings_type = CorrLdaSettings
    settings: CorrLdaSettings

    @property
    def _emission(self) -> Gaussians | Tokens:
        if self.features_:
            return Gaussians(self.settings.variance_floor, self.settings.start_variance or 1.0)
        return Tokens(0.0)

    def _start(self, corpus: Corpus, random: np.random.Generator) -> list[Block]:
        if corpus.has_tokens:
            self.tokens_ = np.unique(corpus.blobs)
        else:
            self.centre_, self.axes_ = fit_scaling(corpus.blobs, self.settings.components)
        nodes, blobs = self.settings.nodes, len(corpus.blobs)
        seeds = random.choice(blobs, nodes, replace=nodes > blobs)
        self.blob_table_ = self._emission.start(self._encode(corpus), seeds)
        if corpus.has_tokens:
            self.blob_table_ = self.settings.smoothing + self.blob_table_ * blobs / nodes
        self.word_table_ = np.ones((len(self.prior_), nodes))
        self.alpha_ = np.full(nodes, self.settings.alpha)
        blocks = []
        for pictures in self._parts(corpus):
            blob_rows, keywords = word_pairs(pictures)
            links, even = 1 / np.bincount(keywords)[keywords], np.zeros((len(pictures), nodes))
            blocks.append(Block(pictures, self._encode(pictures), blob_rows, keywords, links, even))
        return blocks

    def _expect(self, data: list[Block]) -> tuple[float, Counts]:
        blob_counts, word_counts = self._emission.no_counts(self.blob_table_), np.zeros_like(self.word_table_)
        word_logs, blob_logs = expected_logs(self.word_table_), self._blob_logs()
        bound = -divergence(self.word_table_, self.settings.smoothing)
        if not self.features_:
            bound -= divergence(self.blob_table_, self.settings.smoothing)
        for block in data:
            chosen, gained = self._update(block, _emit(block.encoded, blob_logs), word_logs, word_counts)
            self._emission.count(blob_counts, block.encoded, chosen)
            bound += gained
        totals = np.sum([block.log_weights.sum(axis=0) for block in data], axis=0)
        return bound, (blob_counts, word_counts, totals / sum(len(block.pictures) for block in data))

    def _update(
        self, block: Block, densities: np.ndarray, word_logs: np.ndarray, word_counts: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """Improve phi, then lambda and gamma. Returns phi (blobs, nodes) and the pictures' bound."""
        pictures = block.pictures
        present, columns = np.unique(pictures.words[block.keywords], return_inverse=True)
        word_logs, links = word_logs[present], np.zeros((len(densities), len(present)))
        links[block.blobs, columns] = block.links
        pull = links @ word_logs
        pull += block.log_weights[pictures.blob_pictures]
        chosen, log_totals = _softmax(np.add(densities, pull, out=densities))
        bound = log_totals.sum() - np.vdot(chosen, pull)  # the blobs' term, with phi's entropy

        fits = np.exp((chosen @ word_logs.T)[block.blobs, columns].clip(-700))
        totals = np.bincount(block.keywords, fits)
        block.links = links[block.blobs, columns] = fits / totals[block.keywords]
        word_counts[present] += links.T @ chosen
        bound += np.log(totals / pictures.blob_counts[pictures.word_pictures]).sum()

        gamma = self._gamma(pictures, chosen)
        block.log_weights = expected_logs(gamma).T
        return chosen, bound + (_log_beta(gamma) - _log_beta(self.alpha_)).sum()

    def _maximize(self, statistics: Counts) -> None:
        blob_counts, word_counts, mean_logs = statistics
        if self.features_:
            self.blob_table_ = self._emission.maximize(self.blob_table_, blob_counts)
        else:
            self.blob_table_ = self.settings.smoothing + blob_counts
        self.word_table_ = self.settings.smoothing + word_counts
        self.alpha_ = fit_dirichlet(self.alpha_, mean_logs)

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        blob_logs, words, parts = self._blob_logs(), normalized(self.word_table_, axis=0).T, []
        for pictures in self._parts(corpus):
            densities, _ = _softmax(_emit(self._encode(pictures), blob_logs))
            chosen = normalized(densities * self.alpha_)
            for _ in range(_PREDICTION_ROUNDS):
                weights = np.exp(expected_logs(self._gamma(pictures, chosen))).T
                chosen = normalized(densities * weights[pictures.blob_pictures])
            parts.append(chosen @ words)
        return np.vstack(parts)

    def _gamma(self, pictures: Corpus, chosen: np.ndarray) -> np.ndarray:
        """(nodes, pictures)."""
        sums = scipy.sparse.csr_array((np.ones(len(chosen)), np.arange(len(chosen)), pictures.blob_offsets))
        return (self.alpha_ + sums @ chosen).T

    def _blob_logs(self) -> np.ndarray:
        """For `_emit`: `emissions` clips by enough to let the bound fall."""
        if not self.features_:
            return np.pad(expected_logs(self.blob_table_), [(0, 1), (0, 0)])  # an unseen token tells nothing
        means, variances = self.blob_table_
        constant = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
        return np.vstack([(means / variances).T, -0.5 / variances.T, -0.5 * constant])

    def _encode(self, corpus: Corpus) -> np.ndarray:
        if corpus.has_tokens:
            return Tokens.encode(corpus.blobs, self.tokens_)
        return Gaussians.encode(scaled(corpus.blobs, self.centre_, self.axes_))

    def _parts(self, corpus: Corpus) -> list[Corpus]:
        size = max(1, int(_CELLS / (max(self.settings.nodes, 256) * corpus.blob_counts.mean())))
        return [corpus.take(slice(first, first + size)) for first in range(0, len(corpus), size)]


def expected_logs(dirichlets: np.ndarray) -> np.ndarray:
    """E[log p] under the Dirichlet of each column."""
    return scipy.special.digamma(dirichlets) - scipy.special.digamma(dirichlets.sum(axis=0))


def divergence(dirichlets: np.ndarray, prior: float) -> float:
    """The KL divergence of each column's Dirichlet from the symmetric one, summed."""
    normalizers = _log_beta(np.full(len(dirichlets), prior)) - _log_beta(dirichlets)
    return normalizers.sum() + np.vdot(dirichlets - prior, expected_logs(dirichlets))


def _log_beta(dirichlets: np.ndarray) -> np.ndarray:
    return scipy.special.gammaln(dirichlets).sum(axis=0) - scipy.special.gammaln(dirichlets.sum(axis=0))


def _emit(encoded: np.ndarray, blob_logs: np.ndarray) -> np.ndarray:
    """(blobs, nodes) log densities."""
    return blob_logs[encoded] if encoded.ndim == 1 else encoded @ blob_logs


def _softmax(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In place, and with the log of each row's sum. The clip keeps out denormals, which are slow."""
    logs -= (largest := logs.max(axis=1, keepdims=True))
    weights = np.exp(logs.clip(-100, out=logs), out=logs)
    weights /= (totals := weights.sum(axis=1, keepdims=True))
    return weights, largest + np.log(totals)

"""The mixture of multi-modal LDA (section 3.2), by variational EM.

A picture picks a cluster c, then factor weights from Dirichlet(alpha_c). Each word and each blob
picks a factor by those weights, and is emitted by that factor of that cluster. The paper's prediction
equation prints p(w | z) with no cluster, which is a second reading: `SharedMomLda`.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.blocks import Block, make_blocks
from wordpix.models.dirichlet import expected_logs_and_divergences, fit_dirichlet
from wordpix.models.nodes import Counts, NodeModel, NodeSettings, choose
from wordpix.models.posteriors import Posteriors, infer
from wordpix.models.tree import MOST_NODES, make_paths, sum_onto_nodes

_PREDICTION_ROUNDS = 8


class MomLdaSettings(NodeSettings):
    iterations: int = Field(300, ge=0)
    tolerance: float = Field(0.01, ge=0)
    clusters: int = Field(50, ge=1)
    factors: int = Field(10, ge=1)


@dataclass
class Training:
    blocks: list[Block]
    # (pictures, factors, clusters) gamma - alpha. Kept between iterations, so the bound cannot fall.
    factor_counts: np.ndarray


class MomLda(NodeModel[Training, tuple[Counts, np.ndarray]]):
    """`alpha_` is (factors, clusters), and `history_` the variational bound."""

    settings_type = MomLdaSettings
    settings: MomLdaSettings
    region_rules = ("region-cluster",)

    def _configure(self) -> None:
        if self.settings.clusters * self.settings.factors > MOST_NODES:
            raise InputError(f"{self.name}: these clusters and factors give more than {MOST_NODES:,} nodes")

    def _start(self, corpus: Corpus, random: np.random.Generator) -> Training:
        encoded = self._start_factors(corpus, random)
        sizes = corpus.blob_counts + corpus.word_counts
        return Training(make_blocks(corpus, encoded, self.nodes), self._even_counts(sizes))

    def _start_factors(self, corpus: Corpus, random: np.random.Generator) -> np.ndarray:
        paths = make_paths([self.settings.clusters] * self.settings.factors)
        self.alpha_ = np.ones(paths.shape)
        return self._start_nodes(corpus, paths, random)

    def _expect(self, data: Training) -> tuple[float, tuple[Counts, np.ndarray]]:
        counts, log_weights = self._no_counts(), np.zeros_like(self.alpha_)
        densities_of, word_table = self.emission.densities(self.blob_table_), self._real_words()
        for block in data.blocks:
            densities, scales = densities_of(block.encoded)
            found, logs = self._update(
                block, densities, word_table, data.factor_counts[block.pictures], counts.words
            )
            self._count(counts, block, found, scales.sum())
            log_weights += np.einsum("dlc,dc->lc", logs, found.clusters)
            data.factor_counts[block.pictures] = found.levels
        return counts.objective, (counts, log_weights)

    def _maximize(self, statistics: tuple[Counts, np.ndarray]) -> None:
        counts, log_weights = statistics
        self._fit_nodes(counts)
        used = counts.clusters > 1e-6
        self.alpha_[:, used] = fit_dirichlet(
            self.alpha_[:, used], log_weights[:, used] / counts.clusters[used]
        )

    def _update(
        self,
        block: Block,
        densities: np.ndarray,
        word_table: np.ndarray,
        factor_counts: np.ndarray,
        word_counts: np.ndarray | None = None,
    ) -> tuple[Posteriors, np.ndarray]:
        """The best factors and clusters for gamma = alpha + `factor_counts`, and E[log theta]."""
        logs, divergences = expected_logs_and_divergences(self.alpha_, factor_counts)
        log_priors = np.log(self.cluster_weights_) - divergences
        return infer(
            block.items, densities, word_table, self.paths_, np.exp(logs), log_priors, False, word_counts
        ), logs

    def _given_blobs(self, block: Block, densities: np.ndarray) -> Posteriors:
        factor_counts = self._even_counts(np.diff(block.blob_offsets))
        for _ in range(_PREDICTION_ROUNDS):
            found, _ = self._update(block, densities, densities[:0], factor_counts)
            factor_counts = found.levels
        return found

    def _cluster_posteriors(self, block: Block, densities: np.ndarray) -> np.ndarray:
        return self._given_blobs(block, densities).clusters

    def _picture_nodes(self, block: Block, densities: np.ndarray) -> np.ndarray:
        found = self._given_blobs(block, densities)
        gamma = self.alpha_ + found.levels
        return sum_onto_nodes(gamma / gamma.sum(axis=1, keepdims=True) * found.clusters[:, None], self.paths_)

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        return np.vstack([self._picture_nodes(*block) @ self.word_table_.T for block in self._unseen(corpus)])

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        """Equation 4, with the picture's posterior over clusters and factors."""
        parts = [
            np.repeat(self._picture_nodes(block, densities), np.diff(block.blob_offsets), axis=0)
            * densities
            @ self.word_table_.T
            for block, densities in self._unseen(corpus)
        ]
        return np.vstack(parts)

    def _even_counts(self, sizes: np.ndarray) -> np.ndarray:
        return np.tile(sizes[:, None, None] / len(self.paths_), self.paths_.shape)

    def _draw_levels(
        self, clusters: np.ndarray, blobs: int, words: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        weights = random.gamma(self.alpha_.T[clusters]) + 1e-300
        factors = choose(weights, np.indices((len(clusters), blobs + words))[0], random)
        return factors[:, :blobs], factors[:, blobs:]


class SharedSettings(MomLdaSettings):
    # The bound is no guide here: on tokens it all but stalls before the factors part, and on features it
    # creeps on long after the scores have settled.
    iterations: int = Field(40, ge=0)
    tolerance: float = Field(0.0, ge=0)


class SharedMomLda(MomLda):
    """All clusters have the same factors, and differ only in their Dirichlet parameters."""

    settings_type = SharedSettings

    def _start_factors(self, corpus: Corpus, random: np.random.Generator) -> np.ndarray:
        paths = np.tile(np.arange(self.settings.factors)[:, None], self.settings.clusters)
        # Clusters that started alike would stay alike.
        self.alpha_ = 0.1 + random.exponential(size=paths.shape)
        return self._start_nodes(corpus, paths, random)

"""What the hierarchical models and MoM-LDA share: clusters of nodes that emit blobs and words."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from wordpix.compiled import compiled
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import normalized
from wordpix.models.blocks import Block, make_blocks
from wordpix.models.em import Data, EMModel, EMSettings, Statistics
from wordpix.models.emissions import Gaussians, Tokens, fit_frequencies
from wordpix.models.posteriors import Posteriors
from wordpix.models.scaling import fit_scaling, scaled
from wordpix.models.start import group_pictures, seed_nodes
from wordpix.models.tree import level_widths, sum_onto_nodes

if TYPE_CHECKING:
    import pandas as pd


class NodeSettings(EMSettings):
    variance_floor: float = Field(0.001, gt=0)
    word_floor: float = Field(0.01, ge=0)  # over the size of the vocabulary; for tokens too


@dataclass
class Counts:
    blobs: np.ndarray  # as the emission keeps them
    words: np.ndarray  # (words, nodes)
    clusters: np.ndarray  # (clusters,)
    levels: np.ndarray  # (levels, clusters)
    objective: float = 0.0


class NodeModel(EMModel[Data, Statistics]):
    """Fitted: `paths_` (levels, clusters), `cluster_weights_`, `level_weights_` (levels, clusters),
    `word_table_` (words, nodes) and `blob_table_` (see `emissions`)."""

    settings: NodeSettings
    paths_: np.ndarray

    @property
    def nodes(self) -> int:
        return int(self.paths_[-1, -1]) + 1

    @property
    def emission(self) -> Gaussians | Tokens:
        if self.features_:
            return Gaussians(self.settings.variance_floor, self._start_variance())
        return Tokens(self.settings.word_floor)

    def gaussians(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes' means and variances (nodes, features), in the units of the features."""
        self._check_fitted()
        if not self.features_:
            raise InputError(f"{self.name} was fitted to tokens, so its nodes have no Gaussians")
        back = np.linalg.pinv(self.axes_)
        return self.blob_table_[0] @ back + self.centre_, self.blob_table_[1] @ back**2

    def node_weights(self) -> np.ndarray:
        """(nodes,) the share of all items that each node emits."""
        self._check_fitted()
        return sum_onto_nodes((self.level_weights_ * self.cluster_weights_)[None], self.paths_)[0]

    def node_table(self, words: int = 5) -> "pd.DataFrame":
        """A row a node, heaviest first: its level (MoM-LDA's factor), its weight and its likeliest words."""
        import pandas as pd

        self._check_fitted()
        if not isinstance(words, int | np.integer) or words < 1:
            raise InputError(f"words is how many to list for each node, at least 1, not {words!r}")
        best = np.argsort(-self._real_words().T, kind="stable")[:, :words]
        columns = {
            "node": np.arange(self.nodes),
            "level": np.repeat(np.arange(len(self.paths_)), level_widths(self.paths_)),
            "weight": self.node_weights(),
            "words": [", ".join(self.vocabulary_[word] for word in row) for row in best],
        }
        return pd.DataFrame(columns).sort_values("weight", ascending=False, kind="stable", ignore_index=True)

    def predict_clusters(self, corpus: Corpus) -> np.ndarray:
        """(pictures, clusters) p(c | B)."""
        self._checked_rule(corpus, None, self.region_rules)
        return normalized(np.vstack([self._cluster_posteriors(*block) for block in self._unseen(corpus)]))

    def draw(self, pictures: int, blobs: int = 8, words: int = 3, seed: int = 0) -> Corpus:
        """Synthetic pictures from a generative model. A word drawn twice for a picture is kept once."""
        self._check_fitted()
        if min(pictures, blobs) < 1 or words < 0:
            raise InputError("draw at least one picture of at least one blob, and no fewer than 0 words")
        random = np.random.default_rng(seed)
        clusters = random.choice(len(self.cluster_weights_), pictures, p=self.cluster_weights_)
        levels = self._draw_levels(clusters, blobs, words, random)
        blob_nodes, word_nodes = (self.paths_[chosen, clusters[:, None]] for chosen in levels)
        if self.features_:
            means, variances = self.blob_table_[:, blob_nodes]
            drawn = random.normal(means, np.sqrt(variances)) @ np.linalg.pinv(self.axes_) + self.centre_
        else:
            drawn = self.tokens_[choose(self.blob_table_.T, blob_nodes, random)]
        named = np.array(self.vocabulary_)[choose(self._real_words().T, word_nodes, random)]
        return Corpus.from_lists(list(drawn), named.tolist()).with_vocabulary(self.vocabulary_)

    @abstractmethod
    def _draw_levels(
        self, clusters: np.ndarray, blobs: int, words: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The levels that emit the blobs (pictures, blobs) and the words (pictures, words)."""

    @abstractmethod
    def _cluster_posteriors(self, block: Block, densities: np.ndarray) -> np.ndarray: ...

    def _start_variance(self) -> float:
        """Of standardised features."""
        return 1.0

    def _start_nodes(
        self, corpus: Corpus, paths: np.ndarray, random: np.random.Generator, grouped: bool = True
    ) -> np.ndarray:
        """Set every parameter but a picture's own, and return the encoded blobs."""
        if corpus.has_tokens:
            self.tokens_ = np.unique(corpus.blobs)
        else:
            self.centre_, self.axes_ = fit_scaling(corpus.blobs, self.settings.components)
        encoded = self._encode(corpus)
        self.paths_ = paths
        if grouped:
            groups = group_pictures(corpus, encoded, paths, random)
        else:
            groups = random.integers(paths.shape[1], size=len(corpus))
        seeds, self.word_table_ = seed_nodes(corpus, paths, groups, random)
        self.blob_table_ = self.emission.start(encoded, seeds)
        self.cluster_weights_ = np.full(paths.shape[1], 1 / paths.shape[1])
        self.level_weights_ = np.full(paths.shape, 1 / len(paths))
        return encoded

    def _encode(self, corpus: Corpus) -> np.ndarray:
        if corpus.has_tokens:
            return Tokens.encode(corpus.blobs, self.tokens_)
        return Gaussians.encode(scaled(corpus.blobs, self.centre_, self.axes_))

    def _no_counts(self) -> Counts:
        words, levels = np.zeros_like(self.word_table_), np.zeros_like(self.level_weights_)
        return Counts(self.emission.no_counts(self.blob_table_), words, np.zeros(levels.shape[1]), levels)

    def _count(self, counts: Counts, block: Block, found: Posteriors, log_scale: float) -> None:
        self.emission.count(counts.blobs, block.encoded, found.responsibilities)
        counts.clusters += found.clusters.sum(axis=0)
        counts.levels += np.einsum("dlc,dc->lc", found.levels, found.clusters)
        counts.objective += found.log_likelihoods.sum() + log_scale

    def _fit_nodes(self, counts: Counts) -> None:
        self.blob_table_ = self.emission.maximize(self.blob_table_, counts.blobs)
        self.word_table_ = fit_frequencies(self.word_table_, counts.words, self.settings.word_floor)
        self.cluster_weights_ = positive_weights(counts.clusters[:, None])[:, 0]
        self.level_weights_ = positive_weights(counts.levels)

    def _real_words(self) -> np.ndarray:
        """(words, nodes) without a NULL word."""
        return self.word_table_[: len(self.vocabulary_)]

    def _blob_weighing(self) -> tuple[tuple[int, int] | None, float]:
        """In prediction: the `most` of `make_blocks`, and the power of the densities."""
        return None, 1.0

    def _unseen(self, corpus: Corpus) -> Iterator[tuple[Block, np.ndarray]]:
        """Blocks of pictures without their words, with their blobs' densities."""
        bare = replace(corpus, words=corpus.words[:0], word_offsets=np.zeros_like(corpus.word_offsets))
        most, power = self._blob_weighing()
        densities = self.emission.densities(self.blob_table_, power)
        for block in make_blocks(bare, self._encode(corpus), self.nodes, most):
            yield block, densities(block.encoded)[0]


def positive_weights(counts: np.ndarray) -> np.ndarray:
    """(..., levels, clusters) as shares of each cluster, none so small that a product could vanish."""
    tables = np.ascontiguousarray(counts).reshape(-1, *counts.shape[-2:])
    weights = np.empty(tables.shape)
    put_weights(tables, weights, np.arange(len(tables)))
    return weights.reshape(counts.shape)


@compiled(fastmath=True, error_model="numpy")
def put_weights(counts: np.ndarray, weights: np.ndarray, pictures: np.ndarray) -> None:
    """`weights[pictures] = positive_weights(counts)`, without the copies."""
    totals = np.empty(counts.shape[2])
    for d, picture in enumerate(pictures):
        if len(totals) == 1:  # the loops below would be too short to vectorise
            row, out, total = counts[d].reshape(-1), weights[picture].reshape(-1), 0.0
            for level in range(len(row)):
                total += row[level] + 1e-20
            for level in range(len(row)):
                out[level] = max((row[level] + 1e-20) / total, 1e-10)
            continue
        totals[:] = 0
        for level in range(counts.shape[1]):
            for c in range(len(totals)):
                totals[c] += counts[d, level, c] + 1e-20
        for c in range(len(totals)):
            totals[c] = 1 / totals[c]
        for level in range(counts.shape[1]):
            for c in range(len(totals)):
                weights[picture, level, c] = max((counts[d, level, c] + 1e-20) * totals[c], 1e-10)


def choose(tables: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `rows`, a column drawn in proportion to that row of `tables`."""
    edges = normalized(tables).cumsum(axis=1) + np.arange(len(tables))[:, None]
    found = np.searchsorted(edges.ravel(), rows + random.random(rows.shape)) - rows * tables.shape[1]
    return found.clip(0, tables.shape[1] - 1)

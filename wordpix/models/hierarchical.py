"""The hierarchical family of sections 3.1 and 5, named topology-coupling-weights.

A picture picks a cluster, which is a path through a tree of nodes; `linear` has a single path.
Each blob is emitted by a level of that path. Words are emitted independently of the blobs (I,
equations 1 and 2), by the levels that emitted the blobs (D, equation 5), or in pairs with them
(C, equation 6). Level weights belong to the picture (0), to the picture and the cluster (1), or to
the cluster (2; D-2 has one set for all). `parts` holds each of these choices, and `pairing` C's options.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.blocks import Block, make_blocks
from wordpix.models.emissions import KEPT, fit_frequencies
from wordpix.models.marginal import marginal_nodes
from wordpix.models.nodes import choose, positive_weights, put_weights
from wordpix.models.pairing import PairCounts, PairingModel, PairingSettings
from wordpix.models.parts import COUPLINGS, TOPOLOGIES, Coupling
from wordpix.models.posteriors import Posteriors, infer
from wordpix.models.stochastic import infer_by_drawing
from wordpix.models.tree import MOST_NODES, make_paths, sum_onto_nodes


class HierarchicalSettings(PairingSettings):
    nodes: int = Field(500, ge=1, le=MOST_NODES)  # of the linear topology
    levels: int = Field(9, ge=1, le=1000)  # of a tree; with 1 it has no root, only `branching` clusters
    branching: int = Field(2, ge=1, le=MOST_NODES)
    fan_outs: list[PositiveInt] | None = Field(None, min_length=1, max_length=1000)  # in place of those two
    start: Literal["ours", "paper"] = "ours"  # the paper's neither groups like pictures nor softens
    start_subsets: int = Field(5, ge=0, le=10_000)
    start_share: float = Field(0.5, gt=0, le=1)
    start_iterations: int = Field(3, ge=1, le=10_000)
    start_variance: float | None = Field(None, gt=0)  # of standardised features; by default the model's own
    fit_power: float = Field(1.0, gt=0, le=1)  # tempering: blob densities are raised to this
    predict_power: float = Field(1.0, gt=0, le=1)
    stochastic_iterations: int = Field(0, ge=0)  # so many of the first `iterations` are stochastic EM
    refit_iterations: int = Field(0, ge=0, le=10_000)  # above 0, it has the inference rule `refit`
    kept_pictures: int = Field(0, ge=0)  # above 0, it has the rule `marginal`, over at most so many


@dataclass
class Training:
    blocks: list[Block]
    own_weights: np.ndarray | None  # (pictures, levels, clusters or 1), unless they are the clusters'
    random: np.random.Generator
    draws: int = 0  # E steps that are still to be stochastic


class Hierarchical(PairingModel[Training]):
    """Its name says which member of the family it is. A subclass under another name sets `member`."""

    settings_type = HierarchicalSettings
    settings: HierarchicalSettings
    region_rules = ("region-only", "region-cluster")
    picture_rules: tuple[str, ...] = ("ave-vert", "doc-vert")
    member: ClassVar[str | None] = None
    _labels: np.ndarray | None = None

    def _configure(self) -> None:
        settings = self.settings
        try:
            self.topology, self.coupling, self.weighting = (self.member or self.name).split("-")
            self._topology, self._coupling = TOPOLOGIES[self.topology], COUPLINGS[self.coupling]
            self._weighting = self._coupling.weightings[self.weighting]
        except (KeyError, ValueError):
            raise InputError(f"{self.name}: set the class's `member` to a name such as linear-D-0") from None
        self._widths = self._topology.widths(
            settings.nodes, settings.levels, settings.branching, settings.fan_outs
        )
        self._check_pairing(self._coupling.has_pairs)
        offered = {"marginal": settings.kept_pictures, "refit": settings.refit_iterations}
        self._further_rules = tuple(rule for rule in offered if offered[rule])
        if self._further_rules and self._weighting.generative:
            raise InputError(
                f"refit_iterations and kept_pictures need pictures' own weights: {self.name} has none"
            )
        self.picture_rules = type(self).picture_rules + self._further_rules

    @property
    def annotation_rules(self) -> tuple[str | None, ...]:
        rules = self._topology.distinct_rules(super().annotation_rules, self._coupling.rule_on_a_line)
        return tuple(dict.fromkeys(rules + self._further_rules))

    @property
    def naming_rules(self) -> tuple[str | None, ...]:
        return self._topology.distinct_rules(super().naming_rules, "region-only")

    def fit_labelled(self, corpus: Corpus, region_words: np.ndarray) -> Self:
        """Fit, knowing some regions' words (section 8): (blobs,) positions in the vocabulary, or -1."""
        labels = np.asarray(region_words)
        if (
            labels.shape != (len(corpus.blobs),)
            or not np.isin(labels, range(-1, len(corpus.vocabulary))).all()
        ):
            raise InputError("region_words needs a position in the vocabulary, or -1, for each blob")
        self._labels = labels.astype(np.int64)
        try:
            return self.fit(corpus)
        finally:
            self._labels = None

    def predict_nodes(self, corpus: Corpus) -> np.ndarray:
        """(blobs, nodes) p(node | b), rounded to float32, as the table is large."""
        rule = self._checked_rule(corpus, None, self.region_rules)
        return np.vstack([nodes.astype(np.float32) for _, nodes in self._region_nodes(corpus, rule)])

    def _start(self, corpus: Corpus, random: np.random.Generator) -> Training:
        settings = self.settings
        encoded = self._start_nodes(corpus, make_paths(self._widths), random, settings.start == "ours")
        self.most_blobs_ = int(corpus.blob_counts.max())
        most = self.most_blobs_, int(corpus.word_counts.max())
        own = self._weighting.start(len(corpus), *self.paths_.shape)

        def on(pictures: np.ndarray | None) -> Training:
            if own is not None:
                own.fill(1 / len(self.paths_))  # each subset starts afresh
            blocks = make_blocks(corpus, encoded, self.nodes, most, pictures, self._labels)
            return Training(blocks, own, random)

        vars(self).update(first_rates := self._first_rates(corpus))
        if self._coupling.starts_as:
            _, counts = self._expect(on(None), self._coupling.starts_as)
            self.word_table_ = fit_frequencies(self.word_table_, counts.words, settings.word_floor)
        if settings.null_prior:
            self._add_null_word(np.full(self.nodes, settings.null_prior))
        even_words = self.word_table_.mean(axis=1, keepdims=True)
        for _ in range(settings.start_subsets):
            subset = on(random.permutation(len(corpus))[: int(np.ceil(settings.start_share * len(corpus)))])
            for _ in range(settings.start_iterations):
                self._step(subset)
            if settings.start == "ours":
                self._soften(even_words)
                self._soften_rates(first_rates)
        data = on(None)
        data.draws = settings.stochastic_iterations
        if settings.kept_pictures and data.own_weights is not None:
            # Of evenly spaced pictures. It is a view, and so follows the fit.
            self.kept_weights_ = data.own_weights[:: -(-len(corpus) // settings.kept_pictures)]
        return data

    def _start_variance(self) -> float:
        return self.settings.start_variance or self._topology.start_variance(self._coupling)

    def _soften(self, even_words: np.ndarray) -> None:
        """Forget most of what a subset made sharp. EM cannot revive a word or a node that it ruled out."""
        self.blob_table_ = self.emission.soften(self.blob_table_)
        self.word_table_ = even_words + KEPT * (self.word_table_ - even_words)
        self.level_weights_ = KEPT * self.level_weights_ + (1 - KEPT) / self.paths_.shape[0]
        self.cluster_weights_ = KEPT * self.cluster_weights_ + (1 - KEPT) / self.paths_.shape[1]

    def _expect(self, data: Training, coupling: Coupling | None = None) -> tuple[float, PairCounts]:
        coupling, counts = coupling or self._coupling, self._no_counts()
        densities_of = self.emission.densities(self.blob_table_, self.settings.fit_power)
        word_table, log_priors = self.word_table_, np.log(self.cluster_weights_)[None]
        terms, infer_block = (
            self._terms(),
            partial(infer_by_drawing, data.random) if data.draws > 0 else infer,
        )
        data.draws -= 1
        for block in data.blocks:
            densities, scales = densities_of(block.encoded)
            weights = (
                self.level_weights_[None] if data.own_weights is None else data.own_weights[block.pictures]
            )
            items = coupling.items(
                block, densities, word_table, self.paths_, weights, self.cluster_weights_, terms
            )
            found = infer_block(
                items,
                densities,
                word_table,
                self.paths_,
                weights,
                log_priors,
                coupling.inherits,
                counts.words,
            )
            scale = np.dot(items.exponents * (items.blobs >= 0), scales[items.blobs])
            self._count(counts, block, found, scale)
            self._count_pairs(counts, block, items, terms)
            if data.own_weights is not None:
                # Only this picture's E step reads its weights, so their M step need not wait.
                own_counts = np.ascontiguousarray(self._weighting.own_counts(found))
                put_weights(own_counts, data.own_weights, block.pictures)
        return counts.objective, counts

    def _maximize(self, counts: PairCounts) -> None:
        counts.levels[:] = self._weighting.shared_counts(counts.levels)
        super()._maximize(counts)

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        words = self._shown_words().T
        return np.vstack([nodes @ words for _, nodes in self._region_nodes(corpus, rule)])

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        if rule in self.region_rules:
            parts = [
                (b, np.add.reduceat(nodes, b.blob_offsets[:-1]))
                for b, nodes in self._region_nodes(corpus, rule)
            ]
        else:
            parts = [(b, self._picture_nodes(b, densities, rule)) for b, densities in self._unseen(corpus)]
        return np.vstack([self._keywords(nodes, np.diff(b.blob_offsets)) for b, nodes in parts])

    def _region_nodes(self, corpus: Corpus, rule: str) -> Iterator[tuple[Block, np.ndarray]]:
        """Equation 4: each block with its p(node | b), as (blobs, nodes)."""
        overall = np.maximum(self.node_weights(), 1e-14)
        for block, densities in self._unseen(corpus):
            if rule == "region-only":
                densities *= overall
            else:
                cells = self._cluster_posteriors(block, densities)[:, None] * self.level_weights_
                on_nodes = sum_onto_nodes(cells, self.paths_)
                densities = densities * np.repeat(on_nodes, np.diff(block.blob_offsets), axis=0)
            densities *= 1 / densities.sum(axis=1, keepdims=True)
            yield block, densities

    def _picture_nodes(self, block: Block, densities: np.ndarray, rule: str) -> np.ndarray:
        """Equation 3: (pictures, nodes) the chance that each node emits a word."""
        if rule == "marginal":
            return marginal_nodes(
                block.items, densities, self.paths_, self.kept_weights_, self.cluster_weights_
            )
        weights = self.level_weights_[None]
        found = self._given_blobs(block, densities, weights)
        if rule == "doc-vert":
            weights = positive_weights(found.levels)
            found = self._given_blobs(block, densities, weights)
        for _ in range(self.settings.refit_iterations if rule == "refit" else 0):
            weights = positive_weights(self._weighting.own_counts(found))
            found = self._given_blobs(block, densities, weights)
        return sum_onto_nodes(weights * found.clusters.clip(1e-20)[:, None], self.paths_)

    def _cluster_posteriors(self, block: Block, densities: np.ndarray) -> np.ndarray:
        return self._given_blobs(block, densities, self.level_weights_[None]).clusters

    def _given_blobs(self, block: Block, densities: np.ndarray, weights: np.ndarray) -> Posteriors:
        no_words, log_priors = densities[:0], np.log(self.cluster_weights_)[None]
        return infer(block.items, densities, no_words, self.paths_, weights, log_priors)

    def _blob_weighing(self) -> tuple[tuple[int, int], float]:
        return (self.most_blobs_, 1), self.settings.predict_power

    def _draw_levels(
        self, clusters: np.ndarray, blobs: int, words: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        if not self._weighting.generative:
            raise InputError(f"{self.name} is not generative: its level weights belong to training pictures")
        levels = choose(self.level_weights_.T, np.repeat(clusters[:, None], blobs + words, axis=1), random)
        of_blobs, fresh = levels[:, :blobs], levels[:, blobs:]
        return of_blobs, self._coupling.word_levels(of_blobs, fresh, random)

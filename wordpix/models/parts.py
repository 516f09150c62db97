"""The three choices that make a member of the hierarchical family: topology, coupling and level weights."""

from itertools import accumulate
from operator import mul

import numpy as np

from wordpix.errors import InputError
from wordpix.models.blocks import Block, Items
from wordpix.models.matching import Terms, match
from wordpix.models.posteriors import Posteriors
from wordpix.models.tree import MOST_NODES, sum_onto_nodes

_MOST_CLUSTERS = 2**16


class ClusterWeights:
    """2: p(l | c), which every picture shares. The others keep it as their average, for new pictures."""

    generative = True

    def start(self, pictures: int, levels: int, clusters: int) -> np.ndarray | None:
        """The training pictures' own weights (pictures, levels, clusters or 1), if they have any."""
        return None

    def own_counts(self, found: Posteriors) -> np.ndarray:
        """What a picture's own weights are in proportion to."""
        return found.levels

    def shared_counts(self, counts: np.ndarray) -> np.ndarray:
        """What the clusters' weights are in proportion to, from (levels, clusters) counts."""
        return counts


class CollectionWeights(ClusterWeights):
    """D's 2: p(l), which every cluster shares too."""

    def shared_counts(self, counts: np.ndarray) -> np.ndarray:
        return counts.sum(axis=1, keepdims=True)


class PictureClusterWeights(ClusterWeights):
    """1: p(l | c, d)."""

    generative = False

    def start(self, pictures: int, levels: int, clusters: int) -> np.ndarray:
        return np.full((pictures, levels, clusters), 1 / levels)


class PictureWeights(PictureClusterWeights):
    """0: p(l | d)."""

    def start(self, pictures: int, levels: int, clusters: int) -> np.ndarray:
        return super().start(pictures, levels, 1)

    def own_counts(self, found: Posteriors) -> np.ndarray:
        return np.einsum("dlc,dc->dl", found.levels, found.clusters)[:, :, None]


class Coupling:
    """I, equations 1 and 2: given the cluster, words and blobs are independent. D and C vary this."""

    weightings = {"0": PictureWeights(), "1": PictureClusterWeights(), "2": ClusterWeights()}
    inherits = False  # whether the words' level weights are the blobs' posterior
    has_pairs = False
    starts_as: "Coupling | None" = None  # whose E step gives the first word tables
    rule_on_a_line = "doc-vert"  # the paper's name for the rules that coincide there
    variance_on_a_line = 0.5

    def items(
        self,
        block: Block,
        densities: np.ndarray,
        word_table: np.ndarray,
        paths: np.ndarray,
        level_weights: np.ndarray,
        cluster_weights: np.ndarray,
        terms: Terms,
    ) -> Items:
        """The factors of each picture's likelihood."""
        return block.items

    def word_levels(self, of_blobs: np.ndarray, fresh: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The levels that emit drawn words, given the blobs' and `fresh` (pictures, words) draws."""
        return fresh


class Dependent(Coupling):
    """D, equation 5: words come from the levels that emitted the blobs."""

    weightings = Coupling.weightings | {"2": CollectionWeights()}
    inherits = True

    def word_levels(self, of_blobs: np.ndarray, fresh: np.ndarray, random: np.random.Generator) -> np.ndarray:
        # A blob's level is a draw from p(l | b, c), so a random blob's is one from p(l | B, c).
        return np.take_along_axis(of_blobs, random.integers(of_blobs.shape[1], size=fresh.shape), axis=1)


class Paired(Coupling):
    """C, equation 6: a level emits a word and a blob together. The pairs are matched before each E step."""

    has_pairs = True
    starts_as = Dependent()  # under flat word tables every matching ties
    rule_on_a_line = "region-only"
    variance_on_a_line = 1.0

    def items(
        self,
        block: Block,
        densities: np.ndarray,
        word_table: np.ndarray,
        paths: np.ndarray,
        level_weights: np.ndarray,
        cluster_weights: np.ndarray,
        terms: Terms,
    ) -> Items:
        on_nodes = sum_onto_nodes(level_weights * cluster_weights, paths)
        return match(block, densities, word_table, on_nodes, terms)

    def word_levels(self, of_blobs: np.ndarray, fresh: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return of_blobs[:, np.arange(fresh.shape[1]) % of_blobs.shape[1]]


class Tree:
    """Each level has `branching` times the nodes of the one above, or as many times as `fan_outs` say."""

    def widths(self, nodes: int, levels: int, branching: int, fan_outs: list[int] | None) -> list[int]:
        """The number of nodes on each level."""
        if fan_outs:
            widths = list(accumulate(fan_outs, mul, initial=1))
            if widths[-1] > _MOST_CLUSTERS or sum(widths) > MOST_NODES:
                raise InputError(
                    f"these fan_outs give over {_MOST_CLUSTERS:,} clusters or {MOST_NODES:,} nodes"
                )
            return widths
        if branching ** max(levels - 1, 1) > _MOST_CLUSTERS:
            raise InputError(f"these levels and branching give more than {_MOST_CLUSTERS:,} clusters")
        return [branching**level for level in range(levels)] if levels > 1 else [branching]

    def start_variance(self, coupling: Coupling) -> float:
        """These, and those on a line, did best on validation parts of Corel5k's training pictures."""
        return 3.0

    def distinct_rules(self, rules: tuple[str | None, ...], on_a_line: str) -> tuple[str | None, ...]:
        return rules


class Line(Tree):
    """One cluster, with a node on each level. The inference rules that make sense here coincide."""

    def widths(self, nodes: int, levels: int, branching: int, fan_outs: list[int] | None) -> list[int]:
        return [1] * nodes

    def start_variance(self, coupling: Coupling) -> float:
        return coupling.variance_on_a_line

    def distinct_rules(self, rules: tuple[str | None, ...], on_a_line: str) -> tuple[str | None, ...]:
        return (on_a_line,)


TOPOLOGIES = {"linear": Line(), "binary": Tree()}
COUPLINGS = {"I": Coupling(), "D": Dependent(), "C": Paired()}

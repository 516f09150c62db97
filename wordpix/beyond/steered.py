"""linear-D-0 under the other reading of equation 5, in which a word pulls on the Gaussians directly.

A word comes from the node of a blob that is chosen evenly. So the words are evidence of each blob's node:

    q_b(l) ∝ s_b(l) Π_w [p(w | l) + Σ_{b' ≠ b} m_b'(w)]^e_w,   where m_b(w) = Σ_l s_b(l) p(w | l)

and s_b(l) is p(l | b, d). For one word with e_w = 1, q is the exact posterior. The Gaussians count q, not s.
"""

import numpy as np

from wordpix.models.base import normalized
from wordpix.models.blocks import Block
from wordpix.models.hierarchical import Hierarchical
from wordpix.models.nodes import Counts
from wordpix.models.posteriors import Posteriors


class SteeredD(Hierarchical):
    member = "linear-D-0"

    def _count(self, counts: Counts, block: Block, found: Posteriors, log_scale: float) -> None:
        word_table, shares = self.word_table_, found.responsibilities
        exponents = block.items.exponents[block.items.blobs < 0]
        for picture in range(len(block.pictures)):
            blobs, words = (
                slice(*ends[picture : picture + 2]) for ends in (block.blob_offsets, block.word_offsets)
            )
            weight = shares[blobs].sum(axis=1, keepdims=True)
            shares[blobs] = weight * steered(
                shares[blobs] / weight, word_table[block.words[words]], exponents[words]
            )
        super()._count(counts, block, found, log_scale)


def steered(nodes: np.ndarray, emitted: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """q (blobs, nodes), from s (blobs, nodes), p(w | l) (words, nodes) and e (words,)."""
    named = nodes @ emitted.T
    by_others = np.maximum(named.sum(axis=0) - named, 0)
    logs = exponents @ np.log(emitted + by_others[:, :, None])
    return normalized(nodes * np.exp(logs - logs.max(axis=1, keepdims=True)) + 1e-18)

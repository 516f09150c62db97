"""Normalized cuts (Shi and Malik, 2000) on superpixels."""

import heapq

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from wordpix.compiled import compiled
from wordpix.errors import InputError
from wordpix.ties import nudges
from wordpix.vision.planes import LAB, TEXTURE, Planes, make_planes, moments
from wordpix.vision.superpixels import superpixels

SUPERPIXELS = 150
# The difference in each at which the affinity falls by a factor e.
LIGHTNESS, CHROMA, ROUGHNESS, ACROSS, DOWN = 16.0, 10.0, 1.0, 0.25, 0.15
SIZE_POWER = 0.5
# In a plain or symmetric picture many cuts are equally good. Moving each patch this little picks one.
_NUDGE = 1e-5


def segment(rgb: np.ndarray, parts: int = 10) -> np.ndarray:
    """(height, width) labels of at most `parts` regions; 0 is the largest. A region may be in pieces."""
    return segment_planes(make_planes(rgb), parts)


def segment_planes(planes: Planes, parts: int) -> np.ndarray:
    if parts < 1:
        raise InputError(f"parts must be at least 1, not {parts}")
    patches = superpixels(planes, max(SUPERPIXELS, 4 * parts))
    small = normalized_cuts(affinities(planes, patches), parts)[patches]
    pixels = np.outer(np.bincount(planes.rows), np.bincount(planes.columns))
    by_size = np.argsort(-np.bincount(small.ravel(), pixels.ravel()), kind="stable")
    return planes.enlarge(np.argsort(by_size).astype(np.int32)[small])


def affinities(planes: Planes, patches: np.ndarray) -> np.ndarray:
    """(patches, patches) from 0 to 1: how alike in colour and texture, and how near."""
    height, width = patches.shape
    place = np.indices(patches.shape, np.float32) / np.float32(patches.size**0.5)
    roughness = planes.values[TEXTURE][:2]
    values = np.concatenate([planes.values[LAB], roughness, place])
    means, _ = moments(values, np.arange(height), np.arange(width), patches, patches.max() + 1)
    means[:, 3:5] = np.log(means[:, 3:5] + 0.3)
    means /= [LIGHTNESS, CHROMA, CHROMA, ROUGHNESS, ROUGHNESS, DOWN, ACROSS]
    means += _NUDGE * nudges(*means.shape[::-1]).T
    return np.exp(-cdist(means[:, :5], means[:, :5]) - cdist(means[:, 5:], means[:, 5:]))


def normalized_cuts(affinity: np.ndarray, parts: int) -> np.ndarray:
    """(nodes,) each node's part. The next to be split is the cheapest to cut, with large parts favoured."""
    labels = np.zeros(len(affinity), np.int32)
    candidates: list[tuple[float, int, np.ndarray]] = []
    changed = [0]
    for new in range(1, min(parts, len(affinity))):
        for part in changed:
            if len(nodes := np.flatnonzero(labels == part)) > 1:
                cost, side = best_cut(affinity[nodes][:, nodes])
                heapq.heappush(candidates, (cost / len(nodes) ** SIZE_POWER, part, nodes[side]))
        _, part, moved = heapq.heappop(candidates)
        labels[moved] = new
        changed = [part, new]
    return labels


def second_eigenvector(affinity: np.ndarray) -> np.ndarray:
    """(nodes,) the relaxed solution of (D - W) y = lambda D y."""
    root = np.sqrt(affinity.sum(axis=1))
    # With the constant solution taken out, the wanted one comes first even if the graph falls apart.
    matrix = affinity / np.outer(root, root) - np.outer(root, root) * (2 / (root @ root))
    last = len(root) - 1
    vector = eigh(matrix, subset_by_index=(last, last), check_finite=False, overwrite_a=True)[1][:, 0] / root
    return vector if vector[0] >= 0 else -vector


def best_cut(affinity: np.ndarray) -> tuple[float, np.ndarray]:
    """The lowest normalized cut at any threshold of the second eigenvector, and the nodes on one side."""
    order = np.argsort(second_eigenvector(affinity), kind="stable")
    costs = np.empty(len(order) - 1)
    _threshold_costs(np.ascontiguousarray(affinity), order, np.zeros(len(order)), costs)
    return costs.min(), order[: costs.argmin() + 1]


@compiled
def _threshold_costs(affinity: np.ndarray, order: np.ndarray, degrees: np.ndarray, costs: np.ndarray) -> None:
    cut, volume, total = 0.0, 0.0, 0.0
    for node in range(len(order)):
        for other in range(len(order)):
            degrees[node] += affinity[node, other]
        total += degrees[node]
    for i in range(len(costs)):
        node = order[i]
        volume += degrees[node]
        cut += degrees[node] - affinity[node, node]
        for earlier in range(i):
            cut -= 2 * affinity[node, order[earlier]]
        costs[i] = cut / volume + cut / (total - volume)

"""Marginalising out the training pictures (section 3.1): equation 3 under each one's weights, summed."""

import numpy as np
import scipy

from wordpix.models.blocks import Items

_AT_ONCE = 512  # training pictures


def marginal_nodes(
    items: Items, densities: np.ndarray, paths: np.ndarray, weights: np.ndarray, cluster_weights: np.ndarray
) -> np.ndarray:
    """(pictures, nodes) in proportion to the chance that each node emits a word.

    `items` are lone blobs, and `weights` the training pictures' (pictures, levels, clusters or 1).
    """
    powers = scipy.sparse.csr_array((items.exponents, items.blobs, items.offsets))
    weights = np.broadcast_to(weights, (len(weights), *paths.shape))
    # Likelihoods are taken relative to each picture's best so far, as they would overflow.
    nodes, best = np.zeros((powers.shape[0], densities.shape[1])), np.full((powers.shape[0], 1), -np.inf)
    for cluster, path in enumerate(paths.T):
        emitted = densities[:, path]
        for first in range(0, len(weights), _AT_ONCE):
            some = np.ascontiguousarray(weights[first : first + _AT_ONCE, :, cluster])
            logs = powers @ np.log(emitted @ some.T) + np.log(cluster_weights[cluster])
            better = np.maximum(best, logs.max(axis=1, keepdims=True))
            moved = (better > best)[:, 0]
            nodes[moved] *= np.exp(best - better)[moved]
            best = better
            nodes[:, path] += np.exp((logs - best).clip(-50)) @ some
    return nodes

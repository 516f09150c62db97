"""Topologies. `paths` is (levels, clusters): the node at each level of each cluster."""

import numpy as np

from wordpix.compiled import compiled

MOST_NODES = 2**20


def make_paths(widths: list[int]) -> np.ndarray:
    """For levels of these many nodes. On each, cluster c passes through node c mod width."""
    sizes = np.array(widths)[:, None]
    return sizes.cumsum(axis=0) - sizes + np.arange(widths[-1]) % sizes


def level_widths(paths: np.ndarray) -> np.ndarray:
    return paths[:, -1] - paths[:, 0] + 1


def sum_onto_nodes(cells: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """(pictures, levels, clusters) to (pictures, nodes)."""
    widths = level_widths(paths)
    if widths.sum() == paths.size:
        return cells.reshape(len(cells), -1)
    totals = np.zeros((len(cells), widths.sum()), cells.dtype)
    _fold(cells, widths, totals)
    return totals


@compiled(fastmath=True)
def _fold(cells: np.ndarray, widths: np.ndarray, totals: np.ndarray) -> None:
    for d in range(len(cells)):
        first = 0
        for level, width in enumerate(widths):
            for at in range(0, cells.shape[2], width):
                for n in range(width):
                    totals[d, np.uint64(first + n)] += cells[d, level, np.uint64(at + n)]
            first += width

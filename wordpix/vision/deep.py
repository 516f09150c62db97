"""A pretrained network's patches: averaged over regions, or grouped into regions of their own."""

from importlib.util import find_spec

import numpy as np
import scipy

from wordpix.errors import InputError
from wordpix.vision.backbone import View
from wordpix.vision.planes import LAB, Planes, moments
from wordpix.vision.superpixels import superpixels

SUPERPIXELS = 400
COLOUR_SCALE = 50.0  # the difference in Lab that counts as much as 60 degrees between patches


def require_deep() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError("the deep features need torch and transformers: pip install '.[deep]'")


def describe_deep(view: View, labels: np.ndarray, keep: int) -> tuple[np.ndarray, np.ndarray]:
    """(regions, features) for the labels below `keep`; and the picture's own vector, then its mean patch."""
    return pool(view.patches, labels, keep), np.concatenate([view.whole, view.patches.mean(axis=(0, 1))])


def pool(patches: np.ndarray, labels: np.ndarray, keep: int) -> np.ndarray:
    """Each region's mean, over its pixels, of `patches` (rows, columns, features) stretched over `labels`."""
    down, across = map(_overlaps, patches.shape[:2], labels.shape)
    return _shares(labels, min(keep, int(labels.max()) + 1), down, across) @ patches.reshape(
        -1, patches.shape[2]
    )


def group_patches(patches: np.ndarray, planes: Planes, parts: int) -> np.ndarray:
    """(height, width) at most `parts` regions: superpixels, joined by Ward's method on patches and colour."""
    pieces = superpixels(planes, max(SUPERPIXELS, 4 * parts))
    if (count := pieces.max() + 1) <= parts:
        return planes.enlarge(pieces)
    shares = _shares(pieces, count, *map(_nearness, patches.shape[:2], pieces.shape))
    seen = _directions(shares @ _directions(patches.reshape(-1, patches.shape[2])))
    rows, columns = map(np.arange, pieces.shape)
    colours, _ = moments(planes.values[LAB], rows, columns, pieces, count)
    vectors = np.hstack([seen, colours / COLOUR_SCALE], dtype=np.float32)
    lengths = np.square(vectors).sum(axis=1)
    squares = (lengths[:, None] + lengths - 2 * vectors @ vectors.T)[np.triu_indices(count, 1)]
    tree = scipy.cluster.hierarchy.ward(np.sqrt(squares.clip(0)))
    return planes.enlarge(scipy.cluster.hierarchy.fcluster(tree, parts, "maxclust")[pieces] - 1)


def _directions(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)


def _shares(labels: np.ndarray, regions: int, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """(regions, patches) rows summing to 1, from each side's (patches, pixels) weights."""
    rows, columns = np.nonzero((labels >= 0) & (labels < regions))
    # A line for each region and row of pixels, so that one product sums across, and another down.
    places = labels[rows, columns] * labels.shape[0] + rows, columns
    size = regions * labels.shape[0], labels.shape[1]
    lines = scipy.sparse.coo_array((np.ones(len(rows), np.float32), places), size) @ across.T
    shares = (down @ lines.reshape(regions, labels.shape[0], -1)).reshape(regions, -1)
    return shares / shares.sum(axis=1, keepdims=True)


def _overlaps(patches: int, pixels: int) -> np.ndarray:
    """(patches, pixels) how much of each pixel lies in each patch, along one side."""
    edges = np.linspace(0, pixels, patches + 1, dtype=np.float32)[:, None]
    return np.diff(np.clip(edges - np.arange(pixels, dtype=np.float32), 0, 1), axis=0)


def _nearness(patches: int, pixels: int) -> np.ndarray:
    """(patches, pixels) the weights of linear interpolation between the patches' centres."""
    places = np.clip((np.arange(pixels) + 0.5) * patches / pixels - 0.5, 0, patches - 1)
    return np.maximum(1 - np.abs(np.arange(patches)[:, None] - places), 0).astype(np.float32)

"""Showing regions without showing the photograph."""

import numpy as np
from scipy.ndimage import distance_transform_edt


def mean_colours(rgb: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The picture with each region filled with its mean colour."""
    flat = labels.ravel()
    sums = np.column_stack([np.bincount(flat, channel) for channel in rgb.reshape(-1, 3).T])
    return np.rint(sums / np.maximum(np.bincount(flat), 1)[:, None]).astype(np.uint8)[labels]


def label_anchors(labels: np.ndarray, n: int) -> np.ndarray:
    """(regions, 2) the row and column of a point well inside each of labels 0 to `n` - 1."""
    stride = max(1, max(labels.shape) // 200)
    anchors = []
    for label in range(min(n, labels.max() + 1)):
        step = stride if (labels[::stride, ::stride] == label).any() else 1
        depth = distance_transform_edt(np.pad(labels[::step, ::step] == label, 1))[1:-1, 1:-1]
        deepest = np.argwhere(depth == depth.max())
        anchors.append(step * deepest[len(deepest) // 2])
    return np.array(anchors)

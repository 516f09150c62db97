"""How the regions lie: which touch, and the colour and place of each."""

import numpy as np

from wordpix.vision.planes import LAB, Planes, moments

MOST = 8


def neighbours_of(labels: np.ndarray, keep: int) -> np.ndarray:
    """(keep, MOST) the kept regions with which each shares a border, the longest first, and then -1."""
    lengths = np.zeros((keep, keep), np.int64)
    for one, other in (labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1]):
        pairs = np.array([one[border := one != other], other[border]])
        np.add.at(lengths, tuple(pairs[:, ((pairs >= 0) & (pairs < keep)).all(axis=0)]), 1)
    lengths = np.pad(lengths + lengths.T, [(0, 0), (0, MOST)])
    longest = np.argsort(-lengths, axis=1, kind="stable")[:, :MOST]
    return np.where(np.take_along_axis(lengths, longest, axis=1) > 0, longest, -1).astype(np.int32)


def sketch_of(planes: Planes, labels: np.ndarray, keep: int) -> np.ndarray:
    """(keep, 5) the mean L, a and b, and the centre's row and column, as shares of the longer side."""
    size = planes.values.shape[1:]
    values = np.concatenate([planes.values[LAB], np.indices(size, np.float32) / max(size)])
    return moments(values, planes.rows, planes.columns, labels, keep)[0]

"""Which regions touch."""

import numpy as np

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

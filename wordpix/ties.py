"""Rules that decide ties, which would otherwise go to whichever side a processor's rounding favours."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

_DROPPED_BITS = 29  # of float64's 53


def rounded(values: ArrayLike) -> np.ndarray:
    """To seven significant digits, so that numbers which differ only by rounding become equal."""
    bits = np.asarray(values, np.float64).view(np.int64) + (1 << _DROPPED_BITS - 1)
    bits &= -1 << _DROPPED_BITS
    return bits.view(np.float64)


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """(rows, count) the columns of each row's largest values, best first. A tie goes to the first."""
    values = rounded(values)
    least = np.partition(values, -count, axis=1)[:, [-count]]
    above, level = values > least, values == least
    room = count - above.sum(axis=1, keepdims=True)
    columns = np.nonzero(above | level & (level.cumsum(axis=1) <= room))[1].reshape(-1, count)
    order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


@lru_cache(maxsize=32)
def nudges(rows: int, columns: int) -> np.ndarray:
    """Fixed numbers from 0 to 1, a trace of which sets equal things apart. No cell depends on the size."""
    table = np.array([np.random.default_rng(row).random(columns) for row in range(rows)])
    table.flags.writeable = False
    return table

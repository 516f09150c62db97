"""How a node emits blobs: a diagonal Gaussian over features, or a frequency table over tokens.

Both keep their parameters in one `table`, and work on blocks of blobs that `encode` has prepared.
"""

from collections.abc import Callable

import numpy as np

from wordpix.compiled import compiled
from wordpix.models.base import normalized
from wordpix.ties import nudges

# A blob's densities are rescaled so that the largest is e^60 and the least e^-50. That spans
# 110 nats, and the product of eight, with weights and word frequencies, stays within float64's range.
_LARGEST, _LEAST = 60.0, -50.0
# Two nodes that start alike would be told apart by rounding alone. They are set this far apart instead.
_NUDGE = 1e-4
# A node with less than this count keeps its parameters.
_EMPTY = 1e-6
# A blob's share in a node need not be counted if it is less than this.
_NIL = 1e-12
# How much of a fit to a subset is kept when it is softened.
KEPT = 0.1

# From encoded blobs to their rescaled densities (blobs, nodes) and the logs of the scales (blobs,).
Densities = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Gaussians:
    """`table` is (2, nodes, features): means and variances, of standardised features."""

    def __init__(self, floor: float, start_variance: float = 1.0) -> None:
        self.floor = floor
        self.start_variance = start_variance

    @staticmethod
    def encode(standardised: np.ndarray) -> np.ndarray:
        """(x, x², 1), so that log densities and expected counts are each one matrix product."""
        return np.hstack([standardised, standardised**2, np.ones((len(standardised), 1))])

    def start(self, encoded: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """A node on each of the blobs `seeds`."""
        means = encoded[seeds, : encoded.shape[1] // 2]
        return np.stack([_apart(means.T).T, np.full_like(means, self.start_variance)])

    def soften(self, table: np.ndarray) -> np.ndarray:
        return np.stack([_apart(table[0].T).T, KEPT * table[1] + (1 - KEPT) * self.start_variance])

    @staticmethod
    def densities(table: np.ndarray, power: float = 1.0) -> Densities:
        means, variances = table
        constant = -0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
        coefficients = np.vstack([(means / variances).T, -0.5 / variances.T, constant])
        coefficients = np.ascontiguousarray(power * coefficients)

        def of(encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            logs = encoded @ coefficients
            scales = logs.max(axis=1) - _LARGEST
            exponentiate(logs, scales, _LEAST)
            return logs, scales

        return of

    @staticmethod
    def no_counts(table: np.ndarray) -> np.ndarray:
        return np.zeros((table.shape[1], 2 * table.shape[2] + 1))

    @staticmethod
    def count(counts: np.ndarray, encoded: np.ndarray, responsibilities: np.ndarray) -> None:
        """Most blobs belong to a few nodes, and then it is quicker to pass over the others."""
        matters = responsibilities > _NIL
        if np.count_nonzero(matters) > matters.size / 4:
            counts += responsibilities.T @ encoded
        else:
            _add_cells(counts, encoded, responsibilities, np.flatnonzero(matters))

    def maximize(self, table: np.ndarray, counts: np.ndarray) -> np.ndarray:
        mass = counts[:, -1:]
        means, squares = np.split(counts[:, :-1] / np.maximum(mass, _EMPTY), 2, axis=1)
        fitted = np.stack([means, np.maximum(squares - means**2, self.floor)])
        return np.where(mass > _EMPTY, fitted, table)


class Tokens:
    """`table` is (tokens, nodes). The code after the last token is any unseen one: it tells nothing."""

    def __init__(self, floor: float) -> None:
        self.floor = floor

    @staticmethod
    def encode(tokens: np.ndarray, known: np.ndarray) -> np.ndarray:
        return np.where(np.isin(tokens, known), np.searchsorted(known, tokens), len(known))

    @staticmethod
    def start(encoded: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """Each node gives half its mass to the token of one of the blobs `seeds`."""
        table = np.tile(normalized(np.bincount(encoded))[:, None] / 2, len(seeds))
        table[encoded[seeds], np.arange(len(seeds))] += 0.5
        return normalized(_apart(table), axis=0)

    @staticmethod
    def soften(table: np.ndarray) -> np.ndarray:
        """Only slightly: like a Gaussian's mean, the table is all that tells one node from another."""
        return normalized(_apart((1 - KEPT) * table + KEPT * table.mean(axis=1, keepdims=True)), axis=0)

    @staticmethod
    def densities(table: np.ndarray, power: float = 1.0) -> Densities:
        rows = np.vstack([np.maximum(table**power, np.exp(_LEAST)), np.ones(table.shape[1])])
        return lambda encoded: (rows[encoded], np.zeros(len(encoded)))

    @staticmethod
    def no_counts(table: np.ndarray) -> np.ndarray:
        return np.zeros_like(table)

    @staticmethod
    def count(counts: np.ndarray, encoded: np.ndarray, responsibilities: np.ndarray) -> None:
        _add_rows(counts, encoded, responsibilities)

    def maximize(self, table: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return fit_frequencies(table, counts, self.floor)


def fit_frequencies(table: np.ndarray, counts: np.ndarray, floor: float) -> np.ndarray:
    """(symbols, nodes) frequencies from `counts`, raised to `floor` / symbols and renormalised."""
    mass = counts.sum(axis=0)
    fitted = np.maximum(counts / np.maximum(mass, _EMPTY), max(floor / len(counts), 1e-12))
    return np.where(mass > _EMPTY, normalized(fitted, axis=0), table)


def _apart(table: np.ndarray) -> np.ndarray:
    """(any, nodes) with no two nodes alike."""
    return table * (1 + _NUDGE * nudges(*table.shape))


@compiled(fastmath={"contract", "nnan", "ninf", "nsz"})
def exponentiate(logs: np.ndarray, scales: np.ndarray, least: float) -> None:
    """In place, exp(max(each row of `logs` - its scale, `least`)) to 1e-11, several times quicker than numpy.

    It is 2^whole times a series in the rest, which the compiler can vectorise.
    """
    for i in range(len(logs)):
        row, scale = logs[i], scales[i]
        for n in range(len(row)):
            x = max(row[n] - scale, least)
            whole = np.rint(x * (1 / np.log(2)))
            rest = x - whole * np.log(2)
            series = 1 / 362880
            for factorial in (40320, 5040, 720, 120, 24, 6, 2, 1, 1):
                series = series * rest + 1 / factorial
            exponent = np.float64(whole + (2.0**52 + 1023)).view(np.int64)  # in the last bits
            row[n] = series * np.int64(exponent << 52).view(np.float64)


@compiled(fastmath=True)
def _add_cells(counts: np.ndarray, encoded: np.ndarray, shares: np.ndarray, cells: np.ndarray) -> None:
    blob = 0
    for cell in cells:
        while cell >= (blob + 1) * len(counts):
            blob += 1
        node = cell - blob * len(counts)
        total, row, share = counts[node], encoded[blob], shares[blob, node]
        for k in range(len(row)):
            total[k] += share * row[k]


@compiled(fastmath=True)
def _add_rows(totals: np.ndarray, positions: np.ndarray, rows: np.ndarray) -> None:
    for i in range(len(positions)):
        total, row = totals[positions[i]], rows[i]
        for n in range(len(row)):
            total[n] += row[n]

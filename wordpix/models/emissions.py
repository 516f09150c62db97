"""How a node emits blobs: a diagonal Gaussian over features, or a frequency table over tokens.

Both keep their parameters in one `table`, and work on blocks of blobs that `encode` has prepared.
"""

from collections.abc import Callable

import numpy as np

from wordpix.compiled import compiled
from wordpix.models.base import normalized

# A blob's densities are rescaled so that the largest is e^60 and the least e^-50. That spans
# 110 nats in float32, and their products with weights and word frequencies stay clear of denormals.
_LARGEST, _LEAST = np.float32(60), np.float32(-50)
# A node with less than this count keeps its parameters.
_EMPTY = 1e-6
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
        return np.hstack([standardised, standardised**2, np.ones((len(standardised), 1), np.float32)])

    def start(self, encoded: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """A node on each of the blobs `seeds`."""
        means = encoded[seeds, : encoded.shape[1] // 2].astype(np.float64)
        return np.stack([means, np.full_like(means, self.start_variance)])

    def soften(self, table: np.ndarray) -> np.ndarray:
        return np.stack([table[0], KEPT * table[1] + (1 - KEPT) * self.start_variance])

    @staticmethod
    def densities(table: np.ndarray, power: float = 1.0) -> Densities:
        means, variances = table
        constant = -0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
        coefficients = np.vstack([(means / variances).T, -0.5 / variances.T, constant])
        coefficients = np.ascontiguousarray(power * coefficients, np.float32)

        def of(encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            logs = encoded @ coefficients
            largest = logs.max(axis=1)
            _exponentiate(logs, largest)
            return logs, largest - _LARGEST

        return of

    @staticmethod
    def no_counts(table: np.ndarray) -> np.ndarray:
        return np.zeros((2 * table.shape[2] + 1, table.shape[1]))

    @staticmethod
    def count(counts: np.ndarray, encoded: np.ndarray, responsibilities: np.ndarray) -> None:
        counts += encoded.T @ responsibilities

    def maximize(self, table: np.ndarray, counts: np.ndarray) -> np.ndarray:
        mass = counts[-1]
        means, squares = np.split((counts[:-1] / np.maximum(mass, _EMPTY)).T, 2, axis=1)
        fitted = np.stack([means, np.maximum(squares - means**2, self.floor)])
        return np.where(mass[:, None] > _EMPTY, fitted, table)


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
        return table

    @staticmethod
    def soften(table: np.ndarray) -> np.ndarray:
        """Only slightly: like a Gaussian's mean, the table is all that tells one node from another."""
        return (1 - KEPT) * table + KEPT * table.mean(axis=1, keepdims=True)

    @staticmethod
    def densities(table: np.ndarray, power: float = 1.0) -> Densities:
        rows = np.vstack([np.maximum(table**power, np.exp(_LEAST)), np.ones(table.shape[1])])
        rows = rows.astype(np.float32)
        return lambda encoded: (rows[encoded], np.zeros(len(encoded), np.float32))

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


@compiled(fastmath={"contract", "nnan", "ninf", "nsz"})
def _exponentiate(logs: np.ndarray, largest: np.ndarray) -> None:
    """Rescale, clip and exponentiate in one vectorised pass, as 2^whole times a series in the rest."""
    single = np.float32
    for i in range(len(logs)):
        row, top = logs[i], largest[i]
        for n in range(len(row)):
            x = max(row[n] - top + _LARGEST, _LEAST)
            whole = np.rint(x * single(1 / np.log(2)))
            rest = x - whole * single(np.log(2))
            series = single(1 / 720)
            for factorial in (120, 24, 6, 2, 1, 1):
                series = series * rest + single(1 / factorial)
            row[n] = series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@compiled(fastmath=True)
def _add_rows(totals: np.ndarray, positions: np.ndarray, rows: np.ndarray) -> None:
    for i in range(len(positions)):
        total, row = totals[positions[i]], rows[i]
        for n in range(len(row)):
            total[n] += row[n]

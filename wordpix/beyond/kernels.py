"""Kernel ridge regression whose cost grows linearly with the rows, once they outnumber the landmarks."""

from collections.abc import Iterator

import numpy as np
import scipy

_BLOCK = 2048
_JITTER = 1e-3  # keeps the landmarks' kernel positive definite in float32


def blocks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))


def draw_rows(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Positions of up to `count` rows. The same rows are drawn however they are ordered."""
    order = np.argsort(np.einsum("ij,j->i", rows, random.normal(size=rows.shape[1])), kind="stable")
    return random.permutation(order)[:count]


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = rows @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.maximum(squares, 0, out=squares)


def kernel(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(rows, others) exp(-distance²): scale the rows to set the width."""
    squares = squared_distances(rows, others)
    return np.exp(np.negative(np.minimum(squares, 30, out=squares), out=squares), out=squares)


def inverse_root(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """Upper triangular R, with R Rᵀ the inverse of `matrix` + `ridge` I. Reads and spoils its lower half."""
    matrix[np.diag_indices_from(matrix)] += ridge
    upper = scipy.linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
    return scipy.linalg.get_lapack_funcs("trtri", [upper])(upper, overwrite_c=True)[0]


def cross_products(left: np.ndarray, right: np.ndarray, dtype: type[np.floating]) -> np.ndarray:
    """`left.T @ right` in `dtype`, without a whole copy of either in it."""
    total = np.zeros((left.shape[1], right.shape[1]), dtype)
    for one, other in zip(blocks(left), blocks(right), strict=True):
        total += one.T @ other.astype(dtype)
    return total


def exact_ridge(gram: np.ndarray, targets: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights on the rows, and each row's prediction from a fit that leaves it out."""
    root = inverse_root(gram, ridge)
    weights = root @ (root.T @ targets)
    return weights, targets - weights / np.einsum("ij,ij->i", root, root)[:, None]


def landmark_ridge(
    rows: np.ndarray, targets: np.ndarray, landmarks: np.ndarray, ridge: float, centre: np.ndarray | int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The same with weights on `landmarks` alone (Nyström), predicting only the first block of rows.

    `centre` is taken from the targets a block at a time, which spares a copy of them.
    """
    blas, basis = scipy.linalg.blas, inverse_root(kernel(landmarks, landmarks), _JITTER)

    def features_of(block: np.ndarray) -> np.ndarray:
        # The triangular and symmetric products take half the time of plain ones.
        return blas.strmm(1, basis, kernel(block, landmarks).T, trans_a=True, overwrite_b=True)

    moments, products = np.zeros_like(basis), np.zeros((len(basis), targets.shape[1]), np.float32)
    for features, wanted in zip(map(features_of, blocks(rows)), blocks(targets), strict=True):
        moments = blas.ssyrk(1, features, beta=1, c=moments, overwrite_c=True)
        products += features @ (wanted - centre)
    root = inverse_root(moments.T, ridge)
    features, products = features_of(rows[:_BLOCK]).T @ root, root.T @ products
    leverage = np.einsum("ij,ij->i", features, features)[:, None]
    left_out = (features @ products - leverage * (targets[:_BLOCK] - centre)) / (1 - leverage)
    return basis @ (root @ products), left_out

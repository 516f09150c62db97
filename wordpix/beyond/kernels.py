"""Kernel ridge regression whose cost grows linearly with the rows, once they outnumber the landmarks."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import scipy

_BLOCK = 2048
_JITTER = 1e-3  # keeps the landmarks' kernel positive definite in float32
_INFLATION = 3e4  # the largest variance inflation factor at which float32's rounding is harmless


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
    # Raw kernel columns are too alike for float32, but whitening them all nearly doubles the work.
    with suppress(np.linalg.LinAlgError):
        return _whitened_ridge(rows, targets, landmarks, ridge, centre, len(landmarks) // 25 + 1)
    return _whitened_ridge(rows, targets, landmarks, ridge, centre, len(landmarks))


def _whitened_ridge(
    rows: np.ndarray,
    targets: np.ndarray,
    landmarks: np.ndarray,
    ridge: float,
    centre: np.ndarray | int,
    lead: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Whitens the kernel's first `lead` columns, and takes what they explain out of the rest.

    Raises `LinAlgError` if the rest are still too alike for float32.
    """
    blas, moments = scipy.linalg.blas, kernel(landmarks, landmarks).T
    moments[np.diag_indices_from(moments)] += _JITTER
    basis = inverse_root(moments[:lead, :lead].copy(), 0)
    explained = basis.T @ moments[:lead, lead:]
    # The sums start from the penalty on the weights, in the same terms.
    moments[:lead] = np.eye(lead, len(moments), dtype=np.float32)
    moments[lead:, lead:] -= explained.T @ explained
    moments *= ridge

    products = np.zeros((len(moments), targets.shape[1]), np.float32)
    # Backwards, to end with the first block's features in hand.
    for block, wanted in reversed(list(zip(blocks(rows), blocks(targets), strict=True))):
        # In place, and by triangular and symmetric products, which take half the time of plain ones.
        features = kernel(landmarks, block).T
        features[:, :lead] = blas.strmm(1, basis, features[:, :lead], side=1, overwrite_b=True)
        if explained.size:
            features[:, lead:] = blas.sgemm(
                -1, features[:, :lead], explained, 1, features[:, lead:], overwrite_c=True
            )
        moments = blas.ssyrk(1, features, beta=1, c=moments, trans=True, overwrite_c=True)
        products += features.T @ (wanted - centre)
    squares, root = moments.diagonal().copy(), inverse_root(moments.T, 0)
    if (squares * np.einsum("ij,ij->i", root, root))[lead:].max(initial=0) > _INFLATION:
        raise np.linalg.LinAlgError("the landmarks are too alike")
    features, products = blas.strmm(1, root, features, side=1, overwrite_b=True), root.T @ products
    leverage = np.einsum("ij,ij->i", features, features)[:, None]
    left_out = (features @ products - leverage * (targets[:_BLOCK] - centre)) / (1 - leverage)
    weights = root @ products
    weights[:lead] = basis @ (weights[:lead] - explained @ weights[lead:])
    return weights, left_out

"""Kernel ridge regression whose cost grows linearly with the rows, once they outnumber the landmarks."""

from collections.abc import Iterator

import numpy as np
import scipy

from wordpix.models.emissions import exponentiate

_BLOCK = 2048
_JITTER = 1e-3  # keeps the landmarks' kernel positive definite


def blocks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))


def draw_rows(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Positions of up to `count` rows. The same rows are drawn however they are ordered."""
    order = np.argsort((rows @ random.normal(size=rows.shape[1])).round(10), kind="stable")
    return random.permutation(order)[:count]


def kernel(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(rows, others) exp(-distance²): scale the rows to set the width."""
    logs = rows @ others.T
    logs *= 2
    logs -= np.einsum("ij,ij->i", others, others)
    exponentiate(logs, np.einsum("ij,ij->i", rows, rows), -30.0)
    return logs


def inverse_root(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """Upper triangular R, with R Rᵀ the inverse of `matrix` + `ridge` I. Reads and spoils its lower half."""
    matrix[np.diag_indices_from(matrix)] += ridge
    upper = scipy.linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
    return scipy.linalg.get_lapack_funcs("trtri", [upper])(upper, overwrite_c=True)[0]


def times_root(rows: np.ndarray, root: np.ndarray) -> np.ndarray:
    """`rows @ root` for an `inverse_root`, in half the time."""
    return scipy.linalg.blas.dtrmm(1, root, rows.T, trans_a=True).T


def exact_ridge(gram: np.ndarray, targets: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights on the rows, and each row's prediction from a fit that leaves it out."""
    root = inverse_root(gram, ridge)
    weights = root @ times_root(targets.T, root).T
    return weights, targets - weights / np.einsum("ij,ij->i", root, root)[:, None]


def landmark_ridge(
    rows: np.ndarray, targets: np.ndarray, landmarks: np.ndarray, ridge: float, centre: np.ndarray | int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The same with weights on `landmarks` alone (Nyström), predicting only the first block of rows.

    `centre` is taken from the targets a block at a time, which spares a copy of them.
    """
    moments = kernel(landmarks, landmarks).T
    moments[np.diag_indices_from(moments)] += _JITTER
    moments *= ridge  # the sums start from the penalty on the weights
    products = np.zeros((len(moments), targets.shape[1]))
    # Backwards, to end with the first block's features in hand.
    for block, wanted in reversed(list(zip(blocks(rows), blocks(targets), strict=True))):
        features = kernel(landmarks, block).T
        moments = scipy.linalg.blas.dsyrk(1, features, beta=1, c=moments, trans=True, overwrite_c=True)
        products += features.T @ (wanted - centre)
    root = inverse_root(moments.T, 0)
    features, products = times_root(features, root), times_root(products.T, root).T
    leverage = np.einsum("ij,ij->i", features, features)[:, None]
    left_out = (features @ products - leverage * (targets[:_BLOCK] - centre)) / (1 - leverage)
    return root @ products, left_out

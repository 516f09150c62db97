"""The Dirichlet terms of MoM-LDA's bound. Parameters are (factors, clusters)."""

import numpy as np
import scipy

from wordpix.compiled import compiled

# Keeps exp(E[log theta]) so large that `posteriors` can multiply eight likelihoods.
_LEAST_ALPHA = 0.05
_ROUNDS = 10
_SHIFT = 6
_STEP = 1e-4


def expected_logs_and_divergences(alpha: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For gamma = `alpha` + `counts` (pictures, factors, clusters): E[log theta] of the same shape,
    and KL(Dirichlet(gamma) || Dirichlet(alpha)) as (pictures, clusters)."""
    gamma = alpha + counts
    psi, log_gamma = _digamma_and_gammaln(gamma)
    psi_total, log_gamma_total = _digamma_and_gammaln(gamma.sum(axis=1))
    logs = psi - psi_total[:, None]
    normalizer = scipy.special.gammaln(alpha).sum(axis=0) - scipy.special.gammaln(alpha.sum(axis=0))
    return logs, normalizer + log_gamma_total + (counts * logs - log_gamma).sum(axis=1)


def fit_dirichlet(alpha: np.ndarray, mean_logs: np.ndarray) -> np.ndarray:
    """Move `alpha` towards the likeliest for `mean_logs`, by Minka's fixed point, which never loses."""
    for _ in range(_ROUNDS):
        wanted = scipy.special.digamma(alpha.sum(axis=0)) + mean_logs
        alpha = np.maximum(_inverse_digamma(wanted), _LEAST_ALPHA)
    return alpha


def _inverse_digamma(values: np.ndarray) -> np.ndarray:
    """By Newton's method. The slope is a difference, as scipy's trigamma is slow."""
    found = np.where(values > -2.22, np.exp(values) + 0.5, -1 / np.minimum(values + np.euler_gamma, -1))
    for _ in range(4):
        here, beside = scipy.special.digamma([found, found * (1 + _STEP)])
        found = found - (here - values) * found * _STEP / (beside - here)
    return found


def _digamma_and_gammaln(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both to 1e-8, several times quicker than scipy's: Stirling's series at x + 6, stepped back."""
    rising, psi, log_gamma = (np.empty(x.size) for _ in range(3))
    shifted = x.ravel() + _SHIFT
    _series(x.ravel(), np.log(shifted), rising, psi, log_gamma)
    return psi.reshape(x.shape), (log_gamma - np.log(rising)).reshape(x.shape)


@compiled(fastmath=True, error_model="numpy")
def _series(
    x: np.ndarray, logs: np.ndarray, rising: np.ndarray, psi: np.ndarray, log_gamma: np.ndarray
) -> None:
    for i in range(len(x)):
        product, derivative = 1.0, 0.0
        for k in range(_SHIFT):
            product, derivative = product * (x[i] + k), derivative * (x[i] + k) + product
        z = x[i] + _SHIFT
        inverse = 1 / z
        square = inverse * inverse
        rising[i] = product
        psi[i] = (
            logs[i]
            - inverse / 2
            - square * (1 / 12 - square * (1 / 120 - square / 252))
            - derivative / product
        )
        tail = inverse * (1 / 12 - square * (1 / 360 - square / 1260))
        log_gamma[i] = (z - 0.5) * logs[i] - z + 0.5 * np.log(2 * np.pi) + tail

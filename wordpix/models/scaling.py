"""Features at zero mean and unit variance, as the training data has them (section 3.1)."""

import numpy as np

from wordpix.ties import nudges

# No outlier lies farther than this, in deviations.
_FARTHEST = 1e4


def fit_scaling(blobs: np.ndarray, components: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The centre (features,) and axes (features, kept) that standardise `blobs`.

    With fewer `components` than features, the axes are the leading principal components.
    What never varies in training is ignored.
    """
    centre = blobs.mean(axis=0, dtype=np.float64)
    centred = blobs - centre
    axes = np.eye(blobs.shape[1])
    spread = centred.std(axis=0)
    if components is not None and components < blobs.shape[1]:
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :components]
        axes = axes * np.sign(nudges(1, len(axes)) @ axes)  # an eigenvector's sign is the library's whim
        spread = (centred @ axes).std(axis=0)
        spread[spread < 1e-6 * spread.max()] = 0
    return centre, axes / np.where(spread > 0, spread, np.inf)


def scaled(blobs: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """(blobs, kept) float64."""
    return np.clip((blobs - centre) @ axes, -_FARTHEST, _FARTHEST)

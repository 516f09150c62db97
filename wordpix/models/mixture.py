"""A Gaussian mixture over blobs alone: the linear topology without words."""

from typing import Self

import numpy as np

from wordpix.corpus import Corpus
from wordpix.models.hierarchical import Hierarchical


class GaussianMixture:
    def __init__(self, components: int, seed: int = 0, iterations: int = 10) -> None:
        self._model = Hierarchical(
            "linear-I-2", nodes=components, seed=seed, iterations=iterations, start_subsets=0
        )

    def fit(self, blobs: np.ndarray) -> Self:
        self.weights_ = self._model.fit(_alone(blobs)).node_weights()
        return self

    def posteriors(self, blobs: np.ndarray) -> np.ndarray:
        """(blobs, components) float32."""
        return self._model.predict_nodes(_alone(blobs))


def _alone(blobs: np.ndarray) -> Corpus:
    """Each blob as a picture. Only the first has a word, since a fit needs one."""
    pictures = np.arange(len(blobs) + 1)
    return Corpus(np.asarray(blobs), pictures, np.zeros(1, np.int64), pictures.clip(max=1), ("",))

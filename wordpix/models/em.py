"""The one EM loop. A model supplies a start, an E step and an M step."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.models.base import Model, ModelSettings

Data = TypeVar("Data")
Statistics = TypeVar("Statistics")


class EMSettings(ModelSettings):
    iterations: int = Field(10, ge=0)
    tolerance: float = Field(0.0, ge=0)  # stop once the objective gains less than this a picture; 0 never


class EMModel(Model, Generic[Data, Statistics]):
    """`history_` holds the objective, as a mean over pictures, at the start of each iteration."""

    settings_type = EMSettings
    settings: EMSettings

    def _fit(self, corpus: Corpus) -> Iterator[int]:
        data = self._start(corpus, np.random.default_rng(self.settings.seed))
        self.history_ = np.zeros(0)
        yield from self._iterate(data, len(corpus))

    def _iterate(self, data: Data, pictures: int) -> Iterator[int]:
        for iteration in range(1, self.settings.iterations + 1):
            self.history_ = np.append(self.history_, self._step(data) / pictures)
            yield iteration
            if iteration > 1 and abs(self.history_[-1] - self.history_[-2]) < self.settings.tolerance:
                return

    def _step(self, data: Data) -> float:
        objective, statistics = self._expect(data)
        self._maximize(statistics)
        return objective

    @abstractmethod
    def _start(self, corpus: Corpus, random: np.random.Generator) -> Data:
        """Set the first parameters, and return the training data in the form that `_expect` reads."""

    @abstractmethod
    def _expect(self, data: Data) -> tuple[float, Statistics]:
        """The objective under the present parameters, and the expected counts."""

    @abstractmethod
    def _maximize(self, statistics: Statistics) -> None: ...

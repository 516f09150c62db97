"""A `Model` and an `EMModel`, written as f2f054a's docs/extending.md describes. Do not update them."""

import numpy as np
from pydantic import Field

from wordpix.models.base import Model, ModelSettings, normalized
from wordpix.models.em import EMModel, EMSettings


class NearestMeanSettings(ModelSettings):
    width: float = Field(1.0, gt=0)


class NearestMean(Model):
    settings_type = NearestMeanSettings

    def __init__(self, name, **settings):
        super().__init__(name, **settings)
        self.width = self.settings.width

    def _fit(self, corpus):
        self.means_ = normalized(corpus.word_matrix().T) @ corpus.mean_over_blobs(corpus.blobs)
        yield 1

    def _predict_regions(self, corpus, rule):
        return self.prior_ / (self.width + np.square(corpus.blobs[:, None] - self.means_).sum(axis=2))


class SignTranslation(EMModel):
    """Translates from the sign of a blob's first feature."""

    settings_type = EMSettings

    def _start(self, corpus, random):
        self.table_ = random.dirichlet(np.ones(len(self.vocabulary_)), 2)
        return corpus.mean_over_blobs(np.eye(2)[self._signs(corpus)]), corpus.word_matrix()

    def _expect(self, data):
        signs, words = data
        chances = signs @ self.table_
        return np.log(chances[words]).sum(), self.table_ * (signs.T @ (words / chances))

    def _maximize(self, statistics):
        self.table_ = normalized(statistics)

    def _predict_regions(self, corpus, rule):
        return self.table_[self._signs(corpus)]

    def _signs(self, corpus):
        return (corpus.blobs[:, 0] > 0).astype(int)

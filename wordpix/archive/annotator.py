"""A fitted model with the settings that turn photographs into its blobs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from wordpix.archive.cache import FeatureCache
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import FORMAT, Model
from wordpix.models.registry import restore_model
from wordpix.readers.walk import Report, refuse
from wordpix.storage import read_arrays, write_arrays
from wordpix.vision.album import Picture
from wordpix.vision.settings import RegionSettings


class Annotator:
    """Its file is a model file with one more key, `regions`, so `wordpix.load_model` opens it too."""

    def __init__(self, model: Model, cache: FeatureCache) -> None:
        self.model = model
        self.cache = cache

    def read(self, pictures: Sequence[Picture], report: Report = refuse, label: str | None = None) -> Corpus:
        return self.cache.corpus(pictures, report, label)

    def suggest(self, corpus: Corpus, words: int = 5, threshold: float = 0.0) -> dict[str, dict[str, float]]:
        """By picture name, the most probable words, best first, without those below `threshold`."""
        suggested = {}
        for name, row in zip(names_of(corpus), self.model.predict_words(corpus), strict=True):
            best = np.argsort(-row, kind="stable")[:words]
            suggested[name] = {self.model.vocabulary_[i]: float(row[i]) for i in best if row[i] >= threshold}
        return suggested

    def name_regions(self, corpus: Corpus, threshold: float = 0.0) -> dict[str, list[str]]:
        """By picture name, the best word for each region, largest region first; "" where it refuses."""
        best = np.array([*self.model.vocabulary_, ""])[self.model.name_regions(corpus, refusal=threshold)]
        pictures = np.split(best, corpus.blob_offsets[1:-1])
        return {name: words.tolist() for name, words in zip(names_of(corpus), pictures, strict=True)}

    def save(self, path: str | Path) -> None:
        header, arrays = self.model.state()
        write_arrays(path, "model", FORMAT, header | {"regions": self.cache.settings.model_dump()}, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        header, arrays = read_arrays(path, "model", FORMAT)
        if "regions" not in header:
            raise InputError(f"{path} does not say how to segment photographs: make one with `wordpix fit`")
        regions = RegionSettings.checked(header["regions"], str(path))
        return cls(restore_model(header, arrays), FeatureCache(regions))


def names_of(corpus: Corpus) -> list[str]:
    return list(map(str, range(len(corpus)) if corpus.names is None else corpus.names))

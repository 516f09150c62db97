"""What every model shares: the interface, the checks on its input, and its file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.schema import Settings
from wordpix.storage import write_arrays

FORMAT = 1


class ModelSettings(Settings):
    seed: int = Field(0, ge=0)
    components: int | None = Field(None, ge=1)  # principal components to keep; None keeps the features


class Model(ABC):
    """Fitted state is the attributes that end in `_`: arrays and numbers, all of which are saved."""

    settings_type: ClassVar[type[ModelSettings]] = ModelSettings
    picture_rules: ClassVar[tuple[str, ...]] = ()  # inference rules that predict for whole pictures only
    region_rules: ClassVar[tuple[str, ...]] = ("region-only",)  # the first is the default
    vocabulary_: tuple[str, ...]

    def __init__(self, name: str, **settings: Any) -> None:
        self.name = name
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in settings.items()}
        self.settings: Any = self.settings_type.checked(plain, name)

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def fit(self, corpus: Corpus) -> Self:
        for _ in self.fit_steps(corpus):
            pass
        return self

    def fit_steps(self, corpus: Corpus) -> Iterator[int]:
        """Fit, yielding the count of iterations whenever the model is ready to predict."""
        if not len(corpus):
            raise InputError("cannot fit an empty corpus")
        if not len(corpus.words):
            raise InputError("cannot fit a corpus in which no picture has a word")
        self.vocabulary_ = corpus.vocabulary
        self.features_ = _feature_count(corpus)
        self.prior_ = normalized(corpus.word_frequencies())
        yield from self._fit(corpus)

    def predict_words(self, corpus: Corpus, inference: str | None = None) -> np.ndarray:
        """(pictures, words), rows summing to 1. The corpus's own words are not looked at."""
        rule = self._checked_rule(corpus, inference, self.region_rules + self.picture_rules)
        return normalized(self._predict_words(corpus, rule))

    def predict_regions(
        self, corpus: Corpus, inference: str | None = None, refusal: float = 0.0
    ) -> np.ndarray:
        """(blobs, words), rows summing to 1; all zero where the best word is less probable than `refusal`."""
        rule = self._checked_rule(corpus, inference, self.region_rules)
        regions = normalized(self._predict_regions(corpus, rule))
        if refusal:
            regions[regions.max(axis=1) < refusal] = 0
        return regions

    def state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The header and arrays from which `registry.restore_model` rebuilds this model."""
        self._check_fitted()
        arrays = {name: value for name, value in vars(self).items() if name.endswith("_")}
        header = {"name": self.name, "settings": self.settings.model_dump()}
        return header | {"vocabulary": arrays.pop("vocabulary_"), "arrays": list(arrays)}, arrays

    def save(self, path: str | Path) -> None:
        write_arrays(path, "model", FORMAT, *self.state())

    @abstractmethod
    def _fit(self, corpus: Corpus) -> Iterator[int]: ...

    @abstractmethod
    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray: ...

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        """Section 6.2.1: the sum of the regions' normalised posteriors."""
        return corpus.mean_over_blobs(normalized(self._predict_regions(corpus, rule)))

    def _check_fitted(self) -> None:
        if not hasattr(self, "vocabulary_"):
            raise InputError(f"{self.name} is not fitted yet")

    def _checked_rule(self, corpus: Corpus, rule: str | None, rules: tuple[str, ...]) -> str:
        self._check_fitted()
        if not len(corpus):
            raise InputError("cannot predict for an empty corpus")
        if _feature_count(corpus) != self.features_:
            fitted, given = (
                f"{n} features" if n else "tokens" for n in (self.features_, _feature_count(corpus))
            )
            raise InputError(f"{self.name} was fitted to {fitted}, but these blobs have {given}")
        if rule is not None and rule not in rules:
            raise InputError(f"inference for {self.name} is one of {', '.join(rules)}, not {rule!r}")
        return rule or rules[0]


def normalized(weights: np.ndarray, axis: int | tuple[int, ...] = -1) -> np.ndarray:
    """As float64, summing to 1 along `axis`."""
    return weights / weights.sum(axis=axis, keepdims=True, dtype=np.float64)


def _feature_count(corpus: Corpus) -> int:
    return 0 if corpus.has_tokens else corpus.blobs.shape[1]

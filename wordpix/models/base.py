"""What every model shares: the interface, the checks on its input, and its file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from inspect import Parameter, Signature, signature
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.reloading import check_reloaded, restore_into, trial_of
from wordpix.schema import Settings
from wordpix.storage import write_arrays
from wordpix.ties import rounded

FORMAT = 1
_CELLS = 2**22  # of a block's (blobs, words) table


class ModelSettings(Settings):
    seed: int = Field(0, ge=0)
    components: int | None = Field(None, ge=1)  # principal components to keep; None keeps the features


class Model(ABC):
    """A model writes `_fit` and `_predict_regions`, and may name a `settings_type` of its own.

    Fitted state is the attributes that end in `_`: arrays and numbers, all of which are saved.
    """

    settings_type: ClassVar[type[ModelSettings]] = ModelSettings
    picture_rules: tuple[str, ...] = ()  # inference rules that predict for whole pictures only
    region_rules: ClassVar[tuple[str, ...]] = ("region-only",)  # the first is the default
    takes_tokens: ClassVar[bool] = True  # whether blobs may be integer tokens as well as features
    __signature__: ClassVar[Signature]
    settings: ModelSettings
    label: str | None = None  # the name under which a study lists it; not saved
    rule: str | None = None  # the one inference rule by which a study scores it; not saved
    vocabulary_: tuple[str, ...]
    _trial: Corpus | None = None  # for a user's class, the pictures on which its file is tried

    def __init__(
        self, name: str | None = None, settings: ModelSettings | None = None, **changes: object
    ) -> None:
        """Takes a `settings_type`, or its fields by name, or both."""
        self.name = name or type(self).__name__
        values = dict(settings or {}) | changes
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
        self.settings = self.settings_type.checked(plain, self.name)
        self._configure()

    def __init_subclass__(cls, **options: object) -> None:
        """Let `help` and completion show the settings, with their types and defaults."""
        super().__init_subclass__(**options)
        name = Parameter("name", Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=str | None)
        cls.__signature__ = Signature([name, *signature(cls.settings_type).parameters.values()])

    def __repr__(self) -> str:
        return f"<{self.label or self.name}>"

    @property
    def annotation_rules(self) -> tuple[str | None, ...]:
        """The inference rules that make its rows in Tables 1-3. None is a row under the bare name."""
        rules = self.picture_rules + self.region_rules
        return tuple(sorted(rules)) if len(rules) > 1 else (None,)

    @property
    def naming_rules(self) -> tuple[str | None, ...]:
        """The same for Table 4."""
        return self.region_rules if len(self.region_rules) > 1 else (None,)

    def fit(self, corpus: Corpus) -> Self:
        for _ in self.fit_steps(corpus):
            pass
        return self

    def fit_steps(self, corpus: Corpus) -> Iterator[int]:
        """Fit, yielding the count of iterations whenever the model is ready to predict."""
        _check_corpus(corpus, "fit")
        if not len(corpus.words):
            raise InputError("cannot fit a corpus in which no picture has a word")
        if corpus.has_tokens and not self.takes_tokens:
            raise InputError(f"{self.name} needs features, but these blobs are integer tokens")
        self.vocabulary_ = corpus.vocabulary
        self.features_ = _feature_count(corpus)
        self.prior_ = normalized(corpus.word_frequencies())
        vars(self).pop("backbone_", None)
        if corpus.backbone:
            self.backbone_ = corpus.backbone
        if not type(self).__module__.startswith("wordpix."):
            self._trial = trial_of(corpus)
        steps = self._fit(corpus)
        yield from steps if isinstance(steps, Iterator) else [1]

    def predict_words(self, corpus: Corpus, inference: str | None = None) -> np.ndarray:
        """(pictures, words), rows summing to 1. The corpus's own words are not looked at."""
        rule = self._checked_rule(corpus, inference, self.region_rules + self.picture_rules)
        return self._by_blocks(self._predict_words, corpus, rule, "pictures")

    def predict_regions(
        self, corpus: Corpus, inference: str | None = None, refusal: float = 0.0
    ) -> np.ndarray:
        """(blobs, words), rows summing to 1; all zero where the best word is less probable than `refusal`."""
        rule = self._checked_rule(corpus, inference, self.region_rules)
        if refusal and not (isinstance(refusal, Real) and 0 < refusal <= 1):
            raise InputError(f"refusal is a probability from 0 to 1, such as 0.2, not {refusal!r}")
        regions = self._by_blocks(self._predict_regions, corpus, rule, "blobs")
        if refusal:
            regions[regions.max(axis=1) < refusal] = 0
        return regions

    def name_regions(self, corpus: Corpus, inference: str | None = None, refusal: float = 0.0) -> np.ndarray:
        """(blobs,) each one's likeliest word, by its place in the vocabulary, or -1 for none of them."""
        tables = (self.predict_regions(block, inference, refusal) for block in self.in_blocks(corpus))
        return np.concatenate([np.where(table.any(axis=1), table.argmax(axis=1), -1) for table in tables])

    def in_blocks(self, corpus: Corpus) -> Iterator[Corpus]:
        """The corpus in order, in parts whose predictions take little memory."""
        self._check_fitted()
        blobs = _CELLS // max(len(self.vocabulary_), 512)
        starts = np.flatnonzero(np.diff(corpus.blob_offsets[:-1] // max(blobs, 1), prepend=-1))
        for start, stop in zip(starts, [*starts[1:], None], strict=False):
            yield corpus if len(starts) == 1 else corpus.take(slice(start, stop))

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header and arrays from which `registry.restore_model` rebuilds this model."""
        self._check_fitted()
        names = [name for name in vars(self) if name.endswith("_") and name != "vocabulary_"]
        header = {"name": self.name, "class": type(self).__name__, "settings": self.settings.model_dump()}
        arrays = {name: self._as_array(name) for name in names}
        return header | {"vocabulary": self.vocabulary_, "arrays": names}, arrays

    def save(self, path: str | Path) -> None:
        """Refused if the model would predict differently once it is loaded."""
        state = self.state()
        if self._trial is not None:
            blank = type(self)(self.name, **dict(self.settings))
            check_reloaded(self, restore_into(blank, *state), self._trial)
        write_arrays(path, "model", FORMAT, *state)

    @abstractmethod
    def _fit(self, corpus: Corpus) -> Iterator[int] | None:
        """A plain method, or a generator that yields as `fit_steps` does."""

    @abstractmethod
    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        """(blobs, words) weights, in proportion to p(w | b). Called on one block of a corpus at a time."""

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        """Section 6.2.1: the sum of the regions' normalised posteriors."""
        return corpus.mean_over_blobs(self._distributions(self._predict_regions, corpus, rule, "blobs"))

    def _configure(self) -> None:  # noqa: B027
        """Called once the name and settings are set, to refuse those that do not go together."""

    def _by_blocks(
        self, predict: Callable[[Corpus, str], np.ndarray], corpus: Corpus, rule: str, rows: str
    ) -> np.ndarray:
        table, stop = np.empty(self._table_shape(corpus, rows)), 0
        for block in self.in_blocks(corpus):
            found = self._distributions(predict, block, rule, rows)
            table[stop : (stop := stop + len(found))] = found
        return table

    def _distributions(
        self, predict: Callable[[Corpus, str], np.ndarray], corpus: Corpus, rule: str, rows: str
    ) -> np.ndarray:
        weights, shape = predict(corpus, rule), self._table_shape(corpus, rows)
        if np.shape(weights) != shape:
            raise InputError(
                f"{self.name}'s `{predict.__name__}` must return ({rows}, words) = {shape},"
                f" not {np.shape(weights)}"
            )
        if np.min(weights) < 0:
            raise InputError(
                f"{self.name}'s `{predict.__name__}` returned the negative weight {np.min(weights):.3g}:"
                " take `np.exp` of log-probabilities, or clip other scores at 0"
            )
        return normalized(rounded(weights))  # so that words which tie do so exactly

    def _table_shape(self, corpus: Corpus, rows: str) -> tuple[int, int]:
        return len(corpus.blobs if rows == "blobs" else corpus), len(self.vocabulary_)

    def _as_array(self, name: str) -> np.ndarray:
        value = getattr(self, name)
        try:
            if not (array := np.asarray(value)).dtype.hasobject:
                return array
        except ValueError:  # rows of different lengths
            pass
        raise InputError(
            f"{self.name} cannot save `{name}`, a {type(value).__name__}: keep arrays and numbers"
        )

    def _check_fitted(self) -> None:
        if not hasattr(self, "vocabulary_"):
            raise InputError(f"{self.name} is not fitted yet")

    def _checked_rule(self, corpus: Corpus, rule: str | None, rules: tuple[str, ...]) -> str:
        self._check_fitted()
        _check_corpus(corpus, "predict for")
        if _feature_count(corpus) != self.features_:
            fitted, given = (
                f"{n} features" if n else "tokens" for n in (self.features_, _feature_count(corpus))
            )
            raise InputError(f"{self.name} was fitted to {fitted}, but these blobs have {given}")
        if corpus.backbone and (backbone := getattr(self, "backbone_", corpus.backbone)) != corpus.backbone:
            raise InputError(f"{self.name} was fitted to features of {backbone}, not of {corpus.backbone}")
        if rule is not None and rule not in rules:
            raise InputError(f"inference for {self.name} is one of {', '.join(rules)}, not {rule!r}")
        return rule or rules[0]


def normalized(weights: np.ndarray, axis: int | tuple[int, ...] = -1) -> np.ndarray:
    """As float64, summing to 1 along `axis`."""
    return weights / weights.sum(axis=axis, keepdims=True, dtype=np.float64)


def _check_corpus(corpus: Corpus, task: str) -> None:
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"cannot {task} a {type(corpus).__name__}: give a Corpus, such as a sample's `train` or"
            " `heldout`, or one from `Corpus.from_lists`"
        )
    if not len(corpus):
        raise InputError(f"cannot {task} an empty corpus")


def _feature_count(corpus: Corpus) -> int:
    return 0 if corpus.has_tokens else corpus.blobs.shape[1]

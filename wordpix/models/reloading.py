"""Giving a model the state in its file, and seeing that this is all that it needs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from wordpix.corpus import Corpus
from wordpix.errors import InputError

if TYPE_CHECKING:
    from wordpix.models.base import Model

_TRIED = 100  # pictures
_ROUNDING = 1e-5  # a number comes back as Python's, which may round differently beside float32


def restore_into(model: Model, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    """Give `model` the fitted state of a file, and return it. It keeps its own name and settings."""
    with reading():
        state = {name: arrays[name] for name in header["arrays"] if name.endswith("_")}
        model.vocabulary_ = tuple(header["vocabulary"])
    vars(model).update({name: value if value.ndim else value.item() for name, value in state.items()})
    return model


def check_reloaded(fitted: Model, loaded: Model, corpus: Corpus, tolerance: float = _ROUNDING) -> None:
    """Refuse a model whose copy from its file does not predict as it does."""
    lost = [
        f"`{name}`"
        for name, value in vars(fitted).items()
        if not name.endswith("_")
        and name not in ("_trial", "label", "rule")
        and not _is_equal(value, vars(loaded).get(name))
    ]
    cause = f"its file does not hold {', '.join(lost)}" if lost else "a list or tuple comes back as an array"
    fault = (
        f"{fitted.label or fitted.name} does not come back from its file as it was fitted ({cause}):"
        " keep all that `_fit` learns in arrays and numbers whose names end in `_`"
    )
    expected = predictions(fitted, corpus)
    try:
        found = predictions(loaded, corpus)
    except Exception as error:
        raise InputError(fault) from error
    if not np.allclose(found, expected, rtol=0, atol=tolerance, equal_nan=True):
        raise InputError(fault)


def trial_of(corpus: Corpus) -> Corpus:
    """Pictures from all over the corpus, on which a model and its reloaded copy must agree."""
    step = -(-len(corpus) // _TRIED)
    return corpus.take(np.arange(0, len(corpus), step))


def predictions(model: Model, corpus: Corpus) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        words = [model.predict_words(corpus, rule) for rule in model.region_rules + model.picture_rules]
        return np.vstack(words + [model.predict_regions(corpus, rule) for rule in model.region_rules])


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"the model file is damaged ({error})") from error


def _is_equal(a: object, b: object) -> bool:
    try:
        return bool(np.all(a == b))
    except ValueError:  # arrays of different shapes
        return False

"""What every model promises, as a test to call on a class of your own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wordpix.corpus import Corpus
from wordpix.models.base import FORMAT, Model
from wordpix.models.registry import checked_class
from wordpix.models.reloading import check_reloaded, predictions, restore_into
from wordpix.storage import read_arrays

WORDS = ["sky", "sea", "grass", "tiger", "jet"]


def check_model(model: type[Model] | Model) -> None:
    """Test what the study relies on, by fitting small synthetic corpora. An instance lends its settings.

    The first broken promise raises an AssertionError that says what to mend. How well the model predicts
    is not tested.
    """
    model = model if isinstance(model, Model) else checked_class(model)(model.__name__)
    new = partial(type(model), model.name, **dict(model.settings))
    with _trying(model, "on features"):
        _check_repeatable(new, tokens=False)
    with _trying(model, "with a constant feature, repeated pictures and a picture without words"):
        blobs, words = toy_lists(12)
        constant = [np.hstack([b, np.full((len(b), 1), 7.0)]) for b in blobs]
        corpus = Corpus.from_lists(constant * 2, [[], *words[1:]] * 2)
        every_prediction(fitted := new().fit(corpus), corpus)
    with _trying(model, "on blobs far from all that it was fitted to"):
        every_prediction(fitted, Corpus.from_lists([np.full((1, 4), -1e4), constant[0]], [[], []]))
    if model.takes_tokens:
        with _trying(model, "on integer tokens (if it needs features, set `takes_tokens = False`)"):
            fitted = _check_repeatable(new, tokens=True)
        with _trying(model, "on tokens that it was not fitted to"):
            every_prediction(fitted, Corpus.from_lists([[10**9], [0, 777]], [[], []]))


def every_prediction(model: Model, corpus: Corpus) -> np.ndarray:
    """The rows for pictures under every rule, and then those for regions. Each must be a distribution."""
    rows = predictions(model, corpus)
    if not np.isfinite(rows).all():
        raise AssertionError("a row of weights is NaN, infinite or 0 for every word: add a small floor")
    if rows.min() < 0:
        raise AssertionError("some weights are negative: clip or exponentiate them")
    _same(rows.sum(axis=1), np.ones(len(rows)), "rows do not sum to 1", 1e-9)
    return rows


def toy_lists(
    pictures: int = 40, seed: int = 0, tokens: bool = False, apart: float = 4.0, most: int = 4
) -> tuple[list[np.ndarray], list[list[str]]]:
    """Each word has its own kind of blob. Some pictures have more words than blobs, or none."""
    random = np.random.default_rng(seed)
    centres = np.random.default_rng(99).normal(size=(len(WORDS), 3)) * apart
    blobs, words = [], []
    for _ in range(pictures):
        kinds = random.integers(len(WORDS), size=random.integers(1, most + 1))
        noise = random.normal(size=(len(kinds), 3))
        blobs.append(2 * kinds + (noise[:, 0] > 0) if tokens else centres[kinds] + noise)
        named = [kind for kind in kinds if random.random() < 0.85]
        words.append([WORDS[k] for k in named + [random.integers(len(WORDS))] * (random.random() < 0.2)])
    return blobs, words


def _check_repeatable(new: Callable[[], Model], tokens: bool) -> Model:
    corpus, unseen = (Corpus.from_lists(*toy_lists(seed=seed, tokens=tokens)) for seed in (0, 1))
    model = new().fit(given := deepcopy(corpus))
    for field in ("blobs", "words"):
        _same(getattr(given, field), getattr(corpus, field), f"`_fit` changes the corpus's {field}")
    expected = every_prediction(model, unseen)
    _same(
        every_prediction(new().fit(corpus), unseen),
        expected,
        "two fits differ: draw random numbers from `np.random.default_rng(self.settings.seed)` alone",
    )
    order = np.random.default_rng(0).permutation(len(unseen))
    _same(
        every_prediction(model, unseen.with_words_of(order)),
        expected,
        "its predictions depend on the words that they should predict: read only the blobs",
    )
    for chosen in order, order[:3]:
        _same(
            model.predict_words(unseen.take(chosen)),
            expected[chosen],
            "a picture's prediction depends on the others: take means and scales in `_fit`, and keep them",
            tolerance=1e-4,
        )
    with TemporaryDirectory() as folder:
        model.save(file := Path(folder, "model"))
        loaded = restore_into(new(), *read_arrays(file, "model", FORMAT))
    check_reloaded(model, loaded, unseen, tolerance=0)
    return model


def _same(found: np.ndarray, expected: np.ndarray, fault: str, tolerance: float = 0.0) -> None:
    if not np.allclose(found, expected, rtol=0, atol=tolerance):
        raise AssertionError(fault)


@contextmanager
def _trying(model: Model, case: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AssertionError(f"{model.name} fails {case}: {error}") from error

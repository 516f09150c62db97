"""Scores as tidy tables: the prior's absolute, and every method's as its gain over that."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from wordpix.corpus import Corpus
from wordpix.errors import InputError, check_choice
from wordpix.measures.annotation import (
    LEVELS,
    gains,
    normalized_score,
    normalized_score_curve,
    scores,
    threshold,
)
from wordpix.measures.refusal import word_precision_recall
from wordpix.models.base import Model
from wordpix.study.methods import methods_of, split_method
from wordpix.study.samples import SPLITS, Sample, ns_level, prior_of

COLUMNS = ["sample", "method", "split", "measure", "value"]
_WORD_LEVELS = LEVELS[:21]


def evaluate(
    model: Model,
    sample: Sample,
    level: int | None = None,
    also_levels: Sequence[int] = (),
    splits: Sequence[str] = SPLITS,
) -> pd.DataFrame:
    """PR, NS and KL on each split's pictures, as gains over the prior, for each of the model's methods.

    The columns are sample, method, split, measure and value. `level` replaces the sample's own for NS.
    Each of `also_levels` adds a measure such as "NS at 24", from the same predictions.
    """
    for split in splits:
        check_choice("a split", split, SPLITS)
    return _evaluate(model, methods_of(model), sample, level, also_levels, splits)


def score_prior(sample: Sample, level: int | None = None, also_levels: Sequence[int] = ()) -> pd.DataFrame:
    prior, level = prior_of(sample), level_of(sample, level)
    rows = [
        (sample.number, "prior", split, *score)
        for split, corpus in sample.splits.items()
        for score in _scores(prior, corpus.word_matrix(), prior, level, also_levels).items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def score_levels(models: dict[str, Model], sample: Sample) -> pd.DataFrame:
    """NS at every refusal level, for `models` by method."""
    tables = []
    for split, corpus in sample.splits.items():
        actual = corpus.word_matrix()
        curves = {"prior": normalized_score_curve(prior_of(sample), actual)}
        for method, model in models.items():
            rule = split_method(method, [model.label or model.name])[1]
            predicted = over_words_of(corpus, model, model.predict_words(corpus, rule))
            curves[method] = normalized_score_curve(predicted, actual) - curves["prior"]
        for method, curve in curves.items():
            columns = dict(zip(COLUMNS, (sample.number, method, split, "NS", curve), strict=True))
            tables.append(pd.DataFrame(columns | {"level": LEVELS}))
    return pd.concat(tables, ignore_index=True)


def score_words(fits: list[tuple[Model, Sample]]) -> pd.DataFrame:
    """Each word's held-out precision and recall by level, over the samples in which they are defined."""
    rows = []
    for model, sample in fits:
        heldout = aligned(sample, model).heldout
        predicted = over_words_of(heldout, model, model.predict_regions(heldout))
        found = word_precision_recall(predicted, heldout, threshold(_WORD_LEVELS))
        rows += [
            (word, level, found[0][i, j], found[1][i, j])
            for j, word in enumerate(heldout.vocabulary)
            for i, level in enumerate(_WORD_LEVELS)
        ]
    grouped = pd.DataFrame(rows, columns=["word", "level", "precision", "recall"]).groupby(["word", "level"])
    return grouped.mean().join(grouped.sem().fillna(0).add_suffix("_error")).reset_index()


def absolute_levels(refusal: pd.DataFrame) -> pd.DataFrame:
    """`score_levels` with the prior's score added back to each method's gain."""
    keys = ["sample", "split", "level"]
    prior = refusal[keys].merge(refusal[refusal.method == "prior"], how="left", on=keys).value.to_numpy()
    return refusal.assign(value=refusal.value + np.where(refusal.method == "prior", 0, prior))


def bands(table: pd.DataFrame, along: str) -> pd.DataFrame:
    """Each curve's mean over samples, and one standard error below and above it."""
    summary = table.groupby(["method", "split", along], sort=False).value.agg(["mean", "sem"]).fillna(0)
    low, high = summary["mean"] - summary["sem"], summary["mean"] + summary["sem"]
    return summary[["mean"]].assign(low=low, high=high).reset_index()


def aligned(sample: Sample, model: Model) -> Sample:
    """The sample with its own words, and then any others that the model may predict."""
    if not hasattr(model, "vocabulary_"):
        raise InputError(f"{model.name} is not fitted yet")
    words = sample.train.vocabulary
    if set(words).isdisjoint(model.vocabulary_):
        raise InputError(f"{model.name} knows none of this sample's words, such as {words[0]!r}")
    listed = [corpus.vocabulary for corpus in sample.splits.values()]
    words = tuple(dict.fromkeys(chain(*listed, model.vocabulary_)))
    if all(vocabulary == words for vocabulary in listed):
        return sample
    splits = {split: corpus.with_vocabulary(words) for split, corpus in sample.splits.items()}
    return replace(sample, **splits)  # type: ignore[arg-type]


def over_words_of(corpus: Corpus, model: Model, predicted: np.ndarray) -> np.ndarray:
    """The model's predictions with a column for each of the corpus's words: 0 for one that it lacks."""
    if corpus.vocabulary == model.vocabulary_:
        return predicted
    column = {word: i for i, word in enumerate(model.vocabulary_)}
    return np.pad(predicted, ((0, 0), (0, 1)))[:, [column.get(word, -1) for word in corpus.vocabulary]]


def level_of(sample: Sample, level: int | None = None) -> int:
    return level if level is not None else sample.level if sample.level is not None else ns_level([sample])


def _evaluate(
    model: Model,
    methods: dict[str, str | None],
    sample: Sample,
    level: int | None,
    also: Sequence[int] = (),
    splits: Sequence[str] = SPLITS,
) -> pd.DataFrame:
    sample, rows = aligned(sample, model), []
    prior, level = prior_of(sample), level_of(sample, level)
    for split, corpus in sample.splits.items():
        if split not in splits:
            continue
        actual = corpus.word_matrix()
        baseline = _scores(prior, actual, prior, level, also)
        for method, rule in methods.items():
            predicted = over_words_of(corpus, model, model.predict_words(corpus, rule))
            found = gains(_scores(predicted, actual, prior, level, also), baseline)
            rows += [(sample.number, method, split, *gain) for gain in found.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


def _scores(
    predicted: np.ndarray, actual: np.ndarray, prior: np.ndarray, level: int, also: Sequence[int]
) -> dict[str, float]:
    others = {f"NS at {other}": normalized_score(predicted, actual, other) for other in also}
    return scores(predicted, actual, prior, level) | others

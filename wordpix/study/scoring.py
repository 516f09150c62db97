"""Annotation scores as tidy tables: the prior's absolute, and every method's as its gain over that."""

import numpy as np
import pandas as pd

from wordpix.measures.annotation import LEVELS, gains, normalized_score_curve, scores, threshold
from wordpix.measures.refusal import word_precision_recall
from wordpix.models.base import Model
from wordpix.study.methods import prior_of, split_method
from wordpix.study.samples import Sample

COLUMNS = ["sample", "method", "split", "measure", "value"]
_WORD_LEVELS = LEVELS[:21]


def score_prior(sample: Sample, level: int) -> pd.DataFrame:
    prior = prior_of(sample)
    rows = [
        (sample.number, "prior", split, *score)
        for split, corpus in sample.splits.items()
        for score in scores(prior, corpus.word_matrix(), prior, level).items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def score_methods(model: Model, methods: list[str], sample: Sample, level: int) -> pd.DataFrame:
    prior, rows = prior_of(sample), []
    for split, corpus in sample.splits.items():
        actual = corpus.word_matrix()
        baseline = scores(prior, actual, prior, level)
        for method in methods:
            found = scores(model.predict_words(corpus, split_method(method)[1]), actual, prior, level)
            rows += [(sample.number, method, split, *gain) for gain in gains(found, baseline).items()]
    return pd.DataFrame(rows, columns=COLUMNS)


def score_levels(models: dict[str, Model], sample: Sample) -> pd.DataFrame:
    """NS at every refusal level, for `models` by method."""
    tables = []
    for split, corpus in sample.splits.items():
        actual = corpus.word_matrix()
        curves = {"prior": normalized_score_curve(prior_of(sample), actual)}
        for method, model in models.items():
            predicted = model.predict_words(corpus, split_method(method)[1])
            curves[method] = normalized_score_curve(predicted, actual) - curves["prior"]
        for method, curve in curves.items():
            columns = dict(zip(COLUMNS, (sample.number, method, split, "NS", curve), strict=True))
            tables.append(pd.DataFrame(columns | {"level": LEVELS}))
    return pd.concat(tables, ignore_index=True)


def score_words(fits: list[tuple[Model, Sample]]) -> pd.DataFrame:
    """Each word's held-out precision and recall by level, over the samples in which they are defined."""
    rows = []
    for model, sample in fits:
        found = word_precision_recall(
            model.predict_regions(sample.heldout), sample.heldout, threshold(_WORD_LEVELS)
        )
        rows += [
            (word, level, found[0][i, j], found[1][i, j])
            for j, word in enumerate(model.vocabulary_)
            for i, level in enumerate(_WORD_LEVELS)
        ]
    grouped = pd.DataFrame(rows, columns=["word", "level", "precision", "recall"]).groupby(["word", "level"])
    return grouped.mean().join(grouped.sem().fillna(0), rsuffix="_error").reset_index()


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

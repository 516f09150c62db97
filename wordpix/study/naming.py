"""A model's words for regions, against region truth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures import benchmark
from wordpix.measures.annotation import gains_over_prior, prediction_score, scores
from wordpix.measures.correspondence import true_words
from wordpix.measures.related import Hierarchy, related_credit, related_score
from wordpix.models.base import Model
from wordpix.study.digits import stable
from wordpix.study.methods import methods_of
from wordpix.study.samples import Sample, prior_of
from wordpix.study.scoring import COLUMNS, aligned, level_of, over_words_of

REGION_MEASURES = ("PR", "pixel_accuracy", "class_accuracy", "mean_iou")


def evaluate_regions(model: Model, sample: Sample) -> pd.DataFrame:
    """How well each of the model's methods names the held-out and novel regions, in `evaluate`'s columns.

    PR is Table 4's gain over the prior. pixel_accuracy, class_accuracy and mean_iou are absolute.
    """
    sample, rows = aligned(sample, model), []
    for split, corpus in _scorable(sample):
        for method, rule in methods_of(model, regions=True).items():
            regions = over_words_of(corpus, model, model.predict_regions(corpus, rule))
            found = gains_over_prior(regions, true_words(corpus), prior_of(sample), level=0)
            found |= _by_area(_names(model, corpus, rule), corpus)
            rows += [(sample.number, method, split, name, found[name]) for name in REGION_MEASURES]
    if not rows:
        raise InputError("no region can be scored: no word of the masks is in the vocabulary")
    return pd.DataFrame(rows, columns=COLUMNS)


def score_correspondence(
    model: Model | None, sample: Sample, hierarchy: Hierarchy | None = None
) -> pd.DataFrame:
    """`evaluate_regions` with Table 4's NS and KL; for None, the prior's own scores.

    Held-out pictures have two more measures: `annotation`, which is PR on whole pictures, and `related`,
    the related-word score of each region's best word, which is absolute.
    """
    sample, rows = aligned(sample, model) if model else sample, []
    prior, level = prior_of(sample), level_of(sample)
    for split, corpus in _scorable(sample):
        true, keywords = true_words(corpus), corpus.word_matrix()
        for method, rule in (methods_of(model, regions=True) if model else {"prior": None}).items():
            if model is None:
                found = scores(prior, true, prior, level)
                found |= _by_area(np.full(len(true), prior.argmax()), corpus)
                more = {"annotation": prediction_score(prior, keywords)}
            else:
                regions = over_words_of(corpus, model, model.predict_regions(corpus, rule))
                pictures = over_words_of(corpus, model, model.predict_words(corpus, rule))
                found = gains_over_prior(regions, true, prior, level)
                found |= _by_area(_names(model, corpus, rule), corpus)
                more = {
                    "annotation": gains_over_prior(pictures, keywords, prior, level)["PR"],
                    "related": related_score(regions.argmax(axis=1), related_credit(corpus, hierarchy or {})),
                }
            if split == "heldout":
                found |= more
            rows += [(sample.number, method, split, *pair) for pair in found.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


def region_metrics(table: pd.DataFrame) -> dict[str, float]:
    """For DVC: the held-out means of the paper's best method, and of the best here."""
    heldout = table[(table.split == "heldout") & (table.method != "prior")]
    metrics: dict[str, float] = {}
    for name, measure in ("region", "PR"), ("iou", "mean_iou"):
        means = heldout[heldout.measure == measure].groupby("method").value.mean()
        metrics |= {f"{name}_D0": means.get("linear-D-0-region-only"), f"{name}_best": means.max()}
    return {name: stable(value) for name, value in metrics.items() if pd.notna(value)}


def _scorable(sample: Sample) -> Iterator[tuple[str, Corpus]]:
    for split, corpus in sample.splits.items():
        if split != "train" and true_words(corpus).any():
            yield split, corpus


def _names(model: Model, corpus: Corpus, rule: str | None) -> np.ndarray:
    """`name_regions`, by place in the corpus's vocabulary."""
    places = [corpus.vocabulary.index(word) for word in model.vocabulary_]
    return np.array([*places, -1])[model.name_regions(corpus, rule)]


def _by_area(guesses: np.ndarray, corpus: Corpus) -> dict[str, float]:
    accuracies = benchmark.pixel_measures(benchmark.pixel_counts(guesses, corpus).sum(axis=0))
    return accuracies | benchmark.overlap_measures(benchmark.overlap_counts(guesses, corpus).sum(axis=0))

"""Table 4's scores: a model's words for regions, against region truth."""

import pandas as pd

from wordpix.measures.annotation import gains_over_prior, prediction_score, scores
from wordpix.measures.correspondence import true_words
from wordpix.measures.related import Hierarchy, related_credit, related_score
from wordpix.models.base import Model
from wordpix.study.methods import methods_of
from wordpix.study.samples import Sample, prior_of
from wordpix.study.scoring import COLUMNS, aligned, level_of
from wordpix.study.workspace import Study


def evaluate_regions(model: Model | None, sample: Sample, hierarchy: Hierarchy | None = None) -> pd.DataFrame:
    """PR, NS and KL on held-out and novel regions, as gains over the prior; for None, the prior's own.

    Held-out pictures have two more measures: `annotation`, which is PR on whole pictures, and `related`,
    the related-word score of each region's best word, which is absolute.
    """
    sample, rows = aligned(sample, model) if model else sample, []
    prior, level = prior_of(sample), level_of(sample)
    for split, corpus in sample.splits.items():
        true, keywords = true_words(corpus), corpus.word_matrix()
        if split == "train" or not true.any():
            continue
        for method, rule in (methods_of(model, regions=True) if model else {"prior": None}).items():
            if model is None:
                found = scores(prior, true, prior, level)
                more = {"annotation": prediction_score(prior, keywords)}
            else:
                regions, pictures = model.predict_regions(corpus, rule), model.predict_words(corpus, rule)
                found = gains_over_prior(regions, true, prior, level)
                more = {
                    "annotation": gains_over_prior(pictures, keywords, prior, level)["PR"],
                    "related": related_score(regions.argmax(axis=1), related_credit(corpus, hierarchy or {})),
                }
            found |= more if split == "heldout" else {}
            rows += [(sample.number, method, split, *pair) for pair in found.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


def score_naming(study: Study, hierarchy: Hierarchy) -> pd.DataFrame:
    """`evaluate_regions` for the prior and every model of `fit.models`, on every sample."""

    def score(sample: Sample, name: str | None) -> pd.DataFrame:
        return evaluate_regions(study.model(sample, name) if name else None, sample, hierarchy)

    return study.each(score, study.samples, [None, *study.params.fit.models])

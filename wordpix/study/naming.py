"""Table 4: the fitted models' words for regions, scored against region truth."""

import pandas as pd

from wordpix.jobs import run_jobs
from wordpix.measures.annotation import gains, prediction_score, scores
from wordpix.measures.correspondence import true_words
from wordpix.measures.related import Hierarchy, related_credit, related_score
from wordpix.models.base import Model
from wordpix.study.methods import ns_level, prior_of, split_method
from wordpix.study.samples import Sample
from wordpix.study.workspace import Study


def region_methods(model: str) -> list[str]:
    """The model's rows in Table 4. On a linear topology the two rules coincide."""
    rules = {"linear": ["region-only"], "binary": ["region-only", "region-cluster"]}.get(
        model.split("-")[0], []
    )
    return [f"{model}-{rule}" for rule in rules] or [model]


def score_naming(study: Study, hierarchy: Hierarchy) -> pd.DataFrame:
    """PR, NS and KL on held-out and novel regions: absolute for `prior`, and otherwise gains over it.

    Held-out pictures have two more measures: `annotation`, which is PR on whole pictures, and `related`,
    the related-word score of each region's best word, which is always absolute.
    """
    level = study.params.annotation.ns_level
    level = ns_level(study.samples) if level is None else level
    jobs = [
        (sample, {name: study.model(sample, name) for name in study.params.fit.models}, level, hierarchy)
        for sample in study.samples
    ]
    rows = [row for rows in run_jobs(_score_sample, jobs) for row in rows]
    return pd.DataFrame(rows, columns=["sample", "method", "split", "measure", "value"])


def _score_sample(sample: Sample, models: dict[str, Model], level: int, hierarchy: Hierarchy) -> list[tuple]:
    prior, credit, rows = prior_of(sample), related_credit(sample.heldout, hierarchy), []
    for split, corpus in sample.splits.items():
        true, keywords = true_words(corpus), corpus.word_matrix()
        if split == "train" or not true.any():
            continue
        baseline = scores(prior, true, prior, level)
        if split == "heldout":
            baseline["annotation"] = prediction_score(prior, keywords)
        found = {"prior": baseline}
        for method in (method for name in models for method in region_methods(name)):
            name, rule = split_method(method)
            regions = models[name].predict_regions(corpus, rule)
            found[method] = gains(scores(regions, true, prior, level), baseline)
            if split == "heldout":
                annotation = prediction_score(models[name].predict_words(corpus, rule), keywords)
                found[method]["annotation"] = annotation - baseline["annotation"]
                found[method]["related"] = related_score(regions.argmax(axis=1), credit)
        rows += [
            (sample.number, method, split, *pair) for method, row in found.items() for pair in row.items()
        ]
    return rows

"""The later literature's benchmark, on the publisher's split. Only a model's last fit is tested."""

import numpy as np
import pandas as pd

from wordpix.beyond.rebalancing import choose_rebalancing
from wordpix.corpus import Corpus
from wordpix.jobs import run_jobs
from wordpix.measures import benchmark as measures
from wordpix.measures.annotation import prediction_score
from wordpix.measures.correspondence import true_words
from wordpix.models.base import Model, normalized
from wordpix.study.trials import is_deep, split_validation, study_model
from wordpix.study.workspace import Study


def run(study: Study) -> None:
    settings, (train, test) = study.params.beyond, standard_split(study)
    # Without region truth, the namer would only repeat the annotator's row.
    names = [name for name in settings.benchmark.models if name != "region-namer" or test.truth is not None]
    shared = train, test, settings.validation_share, settings.benchmark.draws
    results = run_jobs(score, [(study_model(study, name, 0), *shared) for name in names], "benchmark")
    for file, tables in zip(("benchmark.csv", "reliability.csv"), zip(*results, strict=True), strict=True):
        table = pd.concat(tables)
        table.insert(1, "features", "deep" if is_deep(study) else "classic")
        table.to_csv(study.output("benchmark") / file, index=False)


def standard_split(study: Study) -> tuple[Corpus, Corpus]:
    """Training and test pictures, with every training word. Failing a publisher's split, a sample's."""
    corpus = study.corpus
    if corpus.parts is None or corpus.samples is not None:
        return study.samples[0].train, study.samples[0].heldout
    corpus = corpus.with_vocabulary(corpus.take(corpus.parts == "train").common_words(1))
    return corpus.take(corpus.parts == "train"), corpus.take(corpus.parts == "heldout")


def score(
    model: Model, train: Corpus, test: Corpus, share: float, draws: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The model's rows of benchmark.csv and of reliability.csv."""
    listed = test.word_frequencies() > 0  # the benchmark's vocabulary: the words of both parts
    inner, validation = split_validation(train, share)
    trial = normalized(model.fit(inner).predict_words(validation)[:, listed] + 1e-30)
    rule = choose_rebalancing(trial, validation.word_matrix()[:, listed], train.word_frequencies()[listed])

    predicted, actual = model.fit(train).predict_words(test), test.word_matrix()
    plain = normalized(predicted[:, listed] + 1e-30)
    rows: list[tuple] = []
    exact = {"caution": rule.caution, "power": rule.power}
    for prefix, scores in (("", rule.scores(plain)), ("plain_", plain)):
        counts = measures.keyword_counts(scores, actual[:, listed])
        found = measures.with_intervals(measures.keyword_measures, counts, draws)
        rows += [(prefix + name, *values) for name, *values in found]
    curves = {"keyword": measures.reliability(predicted, actual)}
    if test.truth is not None:
        regions = model.predict_regions(test)
        counts = measures.pixel_counts(regions.argmax(axis=1), test)
        rows += measures.with_intervals(measures.pixel_measures, counts, draws)
        true = true_words(test)
        rows.append(
            ("region_pr_gain", prediction_score(regions, true) - prediction_score(model.prior_, true))
        )
        truth = test.truth @ np.equal.outer(test.truth_vocabulary, test.vocabulary)
        curves["region"] = measures.reliability(regions, truth, best=1)
    exact |= {f"{kind}_calibration_error": measures.calibration_error(c) for kind, c in curves.items()}
    rows += [(*pair, np.nan, np.nan) for pair in exact.items()]
    points = [(model.name, kind, *point) for kind, curve in curves.items() for point in curve]
    return (
        pd.DataFrame(
            [(model.name, *row) for row in rows], columns=["method", "measure", "value", "low", "high"]
        ),
        pd.DataFrame(points, columns=["method", "kind", "weight", "probability", "outcome"]),
    )

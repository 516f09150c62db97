"""The first paper's open questions, under its own protocol. Every job returns rows of questions.csv."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from wordpix.corpus import Corpus
from wordpix.jobs import run_jobs
from wordpix.measures.annotation import gains, scores
from wordpix.measures.benchmark import pixel_counts, pixel_measures
from wordpix.measures.correspondence import region_truth
from wordpix.models.base import Model
from wordpix.models.registry import make_model
from wordpix.study.methods import ns_level
from wordpix.study.samples import Sample
from wordpix.study.sections.beyond import QuestionsSettings
from wordpix.study.trials import is_deep, split_validation, study_model
from wordpix.study.workspace import Study

COLUMNS = ["sample", "question", "method", "variant", "split", "measure", "value"]
Rows = list[tuple]


def run(study: Study) -> None:
    settings, level = study.params.beyond.questions, ns_level(study.samples)
    nulls: dict[str, dict[str, Any]] = {
        "no NULL": {},
        "NULL without a prior": {"null_prior": settings.null_prior, "null_strength": 0.0},
        "NULL with its prior": {"null_prior": settings.null_prior, "null_strength": settings.null_strength},
    }
    jobs: list[tuple] = []
    for sample in study.samples[: settings.deep_samples if is_deep(study) else settings.samples]:
        seed, pictures = sample.number, len(sample.train)
        best = study_model(study, "linear-D-0", seed)
        own: list[tuple] = [("tempering", temper, best, settings, study.params.beyond.validation_share)]
        own += [
            ("null-word", fit, study_model(study, "linear-C-0", seed, **null), name)
            for name, null in nulls.items()
        ]
        own += [("models", fit, study_model(study, name, seed), "") for name in settings.models]
        if sample.train.truth is not None:
            counts = [0, *sorted({count for count in settings.labelled if count < pictures}), pictures]
            own += [("labelled", supervise, best, count) for count in counts]
        jobs += [(sample, level, *job) for job in own]
    rows = [row for found in run_jobs(answer, jobs, "questions") for row in found]
    pd.DataFrame(rows, columns=COLUMNS).to_csv(study.output("questions") / "questions.csv", index=False)


def answer(
    sample: Sample, level: int, question: str, trial: Callable[..., Rows], model: Model, *more: Any
) -> Rows:
    return [(sample.number, question, model.name, *row) for row in trial(sample, level, _like(model), *more)]


def fit(sample: Sample, level: int, model: Model, variant: str) -> Rows:
    rows = _unseen_scores(model.fit(sample.train), variant, sample, level)
    if hasattr(model, "null_share_"):
        rows.append((variant, "train", "null_share", model.null_share_))
    return rows


def temper(sample: Sample, level: int, model: Model, settings: QuestionsSettings, share: float) -> Rows:
    """The powers for fitting and for prediction are those with the best KL on a validation part."""
    inner, validation = split_validation(sample.train, share)
    gain = {}
    for fitting in (1.0, *settings.fit_powers):
        trial = _like(model, fit_power=fitting).fit(inner)
        for predicting in (1.0, *settings.predict_powers):
            gain[fitting, predicting] = _gains(_predicting_at(trial, predicting), validation, level)["KL"]
    allowed = {
        "plain": [(1.0, 1.0)],
        "tempered EM": [pair for pair in gain if pair[1] == 1],
        "tempered prediction": [pair for pair in gain if pair[0] == 1],
        "both": list(gain),
    }
    chosen = {variant: max(pairs, key=gain.__getitem__) for variant, pairs in allowed.items()}
    fits = {
        power: _like(model, fit_power=power).fit(sample.train) for power in {p for p, _ in chosen.values()}
    }
    rows = []
    for variant, (fitting, predicting) in chosen.items():
        rows += _unseen_scores(_predicting_at(fits[fitting], predicting), variant, sample, level)
        rows += [
            (variant, "validation", "fit_power", fitting),
            (variant, "validation", "predict_power", predicting),
        ]
    return rows


def supervise(sample: Sample, level: int, model: Any, pictures: int) -> Rows:
    """Each region of so many training pictures is labelled with its commonest true word."""
    train = sample.train
    truth = region_truth(train)
    columns = np.array(
        [train.vocabulary.index(w) if w in train.vocabulary else -1 for w in train.truth_vocabulary]
    )
    shown = np.random.default_rng(sample.number).permutation(len(train)) < pictures
    labels = np.where(shown[train.blob_pictures] & truth.any(axis=1), columns[truth.argmax(axis=1)], -1)
    variant = "all" if shown.all() else str(pictures)
    return _unseen_scores(model.fit_labelled(train, labels), variant, sample, level)


def _unseen_scores(model: Model, variant: str, sample: Sample, level: int) -> Rows:
    rows = []
    for split, corpus in list(sample.splits.items())[1:]:
        found = _gains(model, corpus, level)
        if split == "heldout" and corpus.truth is not None:
            guesses = model.predict_regions(corpus).argmax(axis=1)
            found |= pixel_measures(pixel_counts(guesses, corpus).sum(axis=0))
        rows += [(variant, split, *pair) for pair in found.items()]
    return rows


def _gains(model: Model, corpus: Corpus, level: int) -> dict[str, float]:
    actual, prior = corpus.word_matrix(), model.prior_
    return gains(
        scores(model.predict_words(corpus), actual, prior, level), scores(prior, actual, prior, level)
    )


def _like(model: Model, **changes: Any) -> Model:
    return make_model(model.name, **model.settings.model_dump() | changes)


def _predicting_at(model: Model, power: float) -> Model:
    model.settings = model.settings.model_copy(update={"predict_power": power})
    return model

"""The standard benchmark's measures, and the steps of notebook 09."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import precision_score, recall_score

from wordpix import Corpus, make_model
from wordpix.beyond.rebalancing import choose_rebalancing
from wordpix.measures import benchmark as measures
from wordpix.study.steps import benchmark, questions
from wordpix.study.workspace import Study

PARAMS = """
format: 1
collections: {toy: {reader: scenes}}
protocol: {samples: 1, min_word_count: 2}
models: {nodes: 12, tokens: 12, start_subsets: 0}
beyond:
  benchmark: {draws: 20}
  questions: {labelled: [5, 1000], fit_powers: [0.5], predict_powers: [0.5], null_strength: 1000000.0}
"""


def masked(pictures=120):
    """Each picture has two blobs, each of which is one of eight things."""
    random, words = np.random.default_rng(0), np.array(list("abcdefgh"))
    shown = random.integers(8, size=(pictures, 2))
    return Corpus.from_lists(
        list(np.eye(8)[shown] + 0.1 * random.normal(size=(pictures, 2, 8))),
        words[shown].tolist(),
        parts=np.where(np.arange(pictures) % 4, "train", "heldout"),
        truth=np.eye(8)[shown.ravel()] / 2,
        truth_vocabulary=words.tolist(),
    )


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    (tmp_path / "params.yaml").write_text(PARAMS)
    study = Study("toy")
    masked().save(study.output("corpus") / "corpus.npz")
    return study


def test_keyword_measures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    scores, actual = random.random((60, 20)), random.random((60, 20)) < 0.2
    scores[:, 0] = -1  # a word that is never guessed
    guessed = scores >= np.sort(scores)[:, [-5]]
    p, r = (
        score(actual, guessed, average="macro", zero_division=0) for score in (precision_score, recall_score)
    )
    expected = {
        "precision": p,
        "recall": r,
        "f1": 2 * p * r / (p + r),
        "n_plus": (guessed & actual).any(0).sum(),
    }
    assert measures.keyword_measures(measures.keyword_counts(scores, actual).sum(0)) == pytest.approx(
        expected
    )


def test_dropped_regions_count_as_wrong_and_absent_words_not_at_all():
    corpus = Corpus.from_lists(
        [[0, 1]],
        [["sea", "sky"]],
        truth=[[0.5, 0.1, 0], [0.1, 0.1, 0]],
        picture_truth=[[0.6, 0.4, 0]],
        truth_vocabulary=["sky", "sea", "cow"],
    )
    found = measures.pixel_measures(measures.pixel_counts(np.array([1, 0]), corpus).sum(axis=0))
    assert found == pytest.approx({"pixel_accuracy": 0.6, "class_accuracy": (5 / 6 + 1 / 4) / 2})


def test_the_interval_of_a_proportion_is_the_binomial_one():
    counts = np.stack([np.arange(400) % 2, np.ones(400)], axis=1)[:, :, None]
    _, *found = measures.with_intervals(measures.pixel_measures, counts, 2000)[0]
    assert_allclose(found, [0.5, 0.451, 0.549], atol=0.005)


def test_calibration_error_is_the_gap_between_promise_and_outcome():
    actual = np.array([[1, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
    table = measures.reliability(np.tile([0.9, 0.1], (5, 1)), actual, best=1)
    assert_allclose(table, [[1, 0.9, 0.625]])
    assert measures.calibration_error(table) == pytest.approx(0.275)


def test_rebalancing_finds_rare_words_on_other_pictures():
    random = np.random.default_rng(0)
    chances = np.minimum(random.lognormal(sigma=1.5, size=(2000, 60)) / np.arange(3, 183, 3), 1)
    actual = random.random(chances.shape) < chances
    rule = choose_rebalancing(chances[:1000], actual[:1000], actual[:1000].sum(axis=0))
    plain, rebalanced = (
        measures.keyword_measures(measures.keyword_counts(scores, actual[1000:]).sum(axis=0))["f1"]
        for scores in (chances[1000:], rule.scores(chances[1000:]))
    )
    assert rebalanced > plain + 0.01


def test_neither_test_pictures_nor_masks_reach_the_fit():
    corpus = masked()
    train, test = corpus.take(slice(90)), corpus.take(slice(90, None))
    models = [make_model("region-namer") for _ in range(2)]
    first = benchmark.score(models[0], train, test, 0.2, 2)[0]
    other = test.with_words_of(np.arange(30)[::-1])
    second = benchmark.score(models[1], replace(train, truth=None), other, 0.2, 2)[0]
    assert_allclose(models[0].predict_regions(test), models[1].predict_regions(test))
    same = first.measure.isin(["caution", "power", "pixel_accuracy"])
    assert first.value[same].tolist() == second.value[same].tolist()


def test_the_benchmark_step_scores_every_model(study):
    benchmark.run(study)
    table = pd.read_csv(study.made_by("benchmark", "benchmark.csv"))
    values = table.pivot(index="method", columns="measure", values="value")
    assert set(values.index) == set(study.params.beyond.benchmark.models)
    assert set(table.features) == {"classic"}
    assert (values.recall > 0.9).all()
    assert values.pixel_accuracy["region-namer"] > 0.95


def test_the_questions_step_varies_what_it_says(study):
    questions.run(study)
    table = pd.read_csv(study.made_by("questions", "questions.csv"), keep_default_na=False)
    values = table.set_index(["measure", "question", "variant"]).value.sort_index()
    accuracy = values["pixel_accuracy", "labelled"]
    assert set(accuracy.index) == {"0", "5", "all"}
    assert accuracy["0"] == values["pixel_accuracy", "tempering"]["plain"]
    assert values["KL", "labelled"]["all"] != values["KL", "labelled"]["0"]
    assert values["fit_power", "tempering"]["tempered prediction"] == 1
    assert values["predict_power", "tempering"]["tempered EM"] == 1
    assert set(values["null_share", "null-word"].index) == {"NULL without a prior", "NULL with its prior"}

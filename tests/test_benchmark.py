"""The standard benchmark's measures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import precision_score, recall_score

from wordpix import Corpus
from wordpix.beyond.rebalancing import choose_rebalancing
from wordpix.measures import benchmark as measures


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

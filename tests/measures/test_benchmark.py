"""The standard benchmark's measures."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score, precision_score, recall_score

from wordpix import Corpus
from wordpix.beyond.rebalancing import choose_rebalancing
from wordpix.measures import benchmark as measures
from wordpix.study.tables import plain_and_rebalanced
from wordpix.vision.album import Album, Picture
from wordpix.vision.extraction import extract
from wordpix.vision.settings import RegionSettings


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


def test_intersection_over_union_agrees_with_a_count_by_hand():
    corpus = Corpus.from_lists(
        [[0, 1], [0, 1, 2]],
        [["boat", "sea"], ["sky"]],
        truth=[[0.5, 0.1, 0], [0.1, 0.1, 0], [0.2, 0, 0], [0, 0.3, 0], [0.1, 0.2, 0]],
        picture_truth=[[0.6, 0.4, 0], [0.3, 0.5, 0]],
        truth_vocabulary=["sky", "sea", "cow"],
    )
    guesses = np.array([2, 1, -1, 1, 0])  # sky, sea; no word, sea, and a word that no mask has
    totals = measures.overlap_counts(guesses, corpus).sum(axis=0)
    assert_allclose(totals, [[0.5, 0.4, 0], [0.6, 0.5, 0], [0.9, 0.9, 0]])
    assert measures.overlap_measures(totals, corpus.truth_vocabulary) == pytest.approx(
        {"mean_iou": 0.45, "iou_sky": 0.5, "iou_sea": 0.4}
    )
    assert measures.overlap_measures(totals) == pytest.approx({"mean_iou": 0.45})
    assert_allclose(measures.pixel_counts(guesses, corpus).sum(axis=0), [[0.5, 0.4, 0], [0.9, 0.9, 0]])


def test_mean_average_precision_and_its_interval_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    actual = random.random((30, 6)) < 0.4
    scores = (random.random(actual.shape) + actual / 3).round(1)  # with ties
    actual[0], actual[:, 0] = False, False
    weights = [np.ones(30), *np.random.default_rng(0).exponential(size=(5, 30))]
    described = actual.any(axis=1)
    each = list(map(average_precision_score, actual[described], scores[described]))
    expected = {
        "map_by_picture": [np.average(each, weights=w[described]) for w in weights],
        "map_by_word": [
            average_precision_score(actual[:, 1:], scores[:, 1:], sample_weight=w) for w in weights
        ],
    }
    found = {name: rest for name, *rest in measures.mean_average_precisions(scores, actual, 5)}
    for name, (value, *drawn) in expected.items():
        assert_allclose(found[name], [value, *np.quantile(drawn, [0.025, 0.975])], rtol=1e-5)


def test_plain_and_rebalanced_scores_are_rows_of_their_own():
    rows = [
        (method, measure, value + more, np.nan, np.nan)
        for method, more in (("z", 0), ("a", 0.1))
        for measure, value in (("f1", 0.5), ("plain_f1", 0.4), ("map_by_word", 0.2))
    ]
    table = plain_and_rebalanced(pd.DataFrame(rows, columns=["method", "measure", "value", "low", "high"]))
    assert table.reset_index().to_numpy().tolist() == [
        ["z", "plain", "0.4", "0.2"],
        ["z", "rebalanced", "0.5", ""],
        ["a", "plain", "0.5", "0.3"],
        ["a", "rebalanced", "0.6", ""],
    ]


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


def test_a_large_picture_counts_for_more(tmp_path):
    def picture(side, word):
        pixels, mask = np.zeros((side, side, 3), np.uint8), np.full((side, side), word)
        return Picture(str(side), ("sky", "sea"), lambda: pixels, load_mask=lambda: mask)

    album = Album([picture(60, 1), picture(30, 2), picture(90, 2)], mask_words=("sky", "sea"))
    extract(album, RegionSettings(parts=1, keep=1)).save(tmp_path / "corpus.npz")
    corpus = Corpus.load(tmp_path / "corpus.npz").take([0, 1])
    all_sky = np.full(2, corpus.vocabulary.index("sky"))
    totals = measures.overlap_counts(all_sky, corpus).sum(axis=0)
    assert totals.tolist() == [[3600, 0], [4500, 0], [3600, 900]]
    assert measures.overlap_measures(totals) == {"mean_iou": 0.4}

"""The annotation measures on cases worked by hand, and on the paper's own samples."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from wordpix import Corpus, InputError, make_model
from wordpix.collections.definition import Definition
from wordpix.collections.reading import open_collection
from wordpix.measures.annotation import (
    LEVELS,
    gains,
    kl_divergence,
    normalized_score,
    normalized_score_curve,
    prediction_score,
)
from wordpix.measures.refusal import word_precision_recall
from wordpix.study.samples import Protocol, draw_samples, ns_level
from wordpix.study.scoring import evaluate, score_prior

PREDICTED = np.array([[0.5, 0.1, 0.3, 0.1], [0.25, 0.25, 0.25, 0.25], [0.7, 0.1, 0.1, 0.1]])
ACTUAL = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]], bool)  # the last picture is not scored


def test_pr_breaks_ties_by_vocabulary_order():
    assert prediction_score(PREDICTED, ACTUAL) == (1 / 2 + 1) / 2
    assert prediction_score(PREDICTED[1], np.array([[0, 1, 0, 0]], bool)) == 0


def test_ns():
    assert normalized_score(PREDICTED, ACTUAL, 4) == pytest.approx((1 / 2 + 0) / 2)  # above 0.398
    assert normalized_score(PREDICTED, ACTUAL, 7) == pytest.approx(((1 / 2 - 1 / 2) + (1 - 3 / 3)) / 2)
    assert normalized_score(ACTUAL / 2, ACTUAL, 10) == 1
    assert normalized_score(~ACTUAL / 2, ACTUAL, 10) == pytest.approx(-1)
    assert normalized_score(np.full(2, 0.5), np.ones((1, 2), bool), 10) == 1


def test_ns_curve_is_ns_at_each_level():
    random = np.random.default_rng(0)
    predicted, actual = random.dirichlet(np.full(10, 0.2), 30), random.random((30, 10)) < 0.3
    predicted[0] = 0.1  # exactly the threshold of level 10
    expected = [normalized_score(predicted, actual, level) for level in LEVELS]
    assert_allclose(normalized_score_curve(predicted, actual), expected, atol=1e-12)


def test_kl_is_in_bits_and_smoothed():
    first = (np.log2(0.5 / 0.375) + np.log2(0.5 / 0.175)) / 2
    assert kl_divergence(PREDICTED, ACTUAL, np.full(4, 0.25)) == pytest.approx((first + 2) / 2)


def test_nan_earns_no_score():
    with pytest.raises(InputError, match="NaN"):
        prediction_score(PREDICTED * np.nan, ACTUAL)


def test_a_lower_kl_is_a_gain():
    assert gains({"PR": 0.5, "KL": 3.0}, {"PR": 0.25, "KL": 4.0}) == {"PR": 0.25, "KL": 1.0}


def test_word_precision_and_recall():
    corpus = Corpus.from_lists([[0, 0], [0], [0]], [["a"], ["b"], ["a", "c"]])
    regions = np.array([[0.9, 0.1, 0], [0.6, 0.4, 0], [0.55, 0.45, 0], [0.2, 0.8, 0]])
    precision, recall = word_precision_recall(regions, corpus, np.array([0.5, 0.7]))
    assert_allclose(precision, [[1 / 2, 0, np.nan], [1, 0, np.nan]])
    assert_allclose(recall, [[1 / 2, 0, 0], [1 / 2, 0, 0]])


def test_prior_and_translation_on_the_papers_samples(shared_data):
    """Against the figures of an independent implementation, for train, held-out and novel pictures."""
    expected = {
        ("prior", "PR"): [0.189, 0.191, 0.188],
        ("prior", "NS"): [0.423, 0.427, 0.471],
        ("prior", "KL"): [4.87, 4.86, 5.00],
        ("discrete-translation", "PR"): [0.128, 0.074, 0.034],
        ("discrete-translation", "NS"): [0.317, 0.088, -0.038],
        ("discrete-translation", "KL"): [1.370, 0.449, -0.068],
    }
    samples = draw_samples(open_collection(Definition(reader="corel16k")), Protocol())
    level, name = ns_level(samples), "discrete-translation"
    assert (len(samples), level) == (10, 22)
    tables = [score_prior(sample, level) for sample in samples]
    tables += [evaluate(make_model(name).fit(sample.train), sample, level) for sample in samples]
    means = pd.concat(tables).groupby(["method", "measure", "split"]).value.mean()
    for key, values in expected.items():
        assert_allclose(
            means[key][["train", "heldout", "novel"]], values, atol=0.03 if key[1] == "KL" else 0.005
        )

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from wordpix.corpus import Corpus
from wordpix.measures.information import information_tables, likelihood_gain, mutual_information
from wordpix.models.registry import make_model


def binary_entropy(p):
    return -p * np.log2(p) - (1 - p) * np.log2(1 - p)


@pytest.mark.parametrize(
    ("posteriors", "weights", "expected"),
    [
        (np.eye(8), None, (3, 0, 3)),
        (np.tile([0.5, 0.25, 0.25], (5, 1)), None, (1.5, 1.5, 0)),
        ([[0.9, 0.1], [0.1, 0.9]], None, (1, binary_entropy(0.1), 1 - binary_entropy(0.1))),
        ([[0.75, 0.25, 0], [0, 0.25, 0.75]], None, (binary_entropy(0.25) + 0.75, binary_entropy(0.25), 0.75)),
        ([[1, 0], [0, 0], [0, 7]], np.array([3, 5, 1]), (binary_entropy(0.25), 0, binary_entropy(0.25))),
    ],
    ids=["noiseless", "independent", "symmetric channel", "erasure channel", "weighted"],
)
def test_closed_forms(posteriors, weights, expected):
    assert mutual_information(np.array(posteriors), weights) == pytest.approx(expected, abs=1e-12)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 1000))
def test_information_of_a_table_of_counts_is_scikit_learns(seed):
    counts = np.random.default_rng(seed).integers(0, 9, (6, 4))
    expected = mutual_info_score(None, None, contingency=counts) / np.log(2)
    assert mutual_information(counts, counts.sum(axis=1)).information == pytest.approx(expected)


def test_being_sure_and_wrong_has_full_information_but_loses_likelihood():
    true, prior = np.eye(4, dtype=bool), np.full(4, 0.25)
    wrong = np.roll(np.eye(4), 1, axis=1)
    assert mutual_information(wrong).information == pytest.approx(2)
    assert likelihood_gain(wrong, true, prior) == pytest.approx(-1)
    assert likelihood_gain(np.eye(4), true, prior) == pytest.approx(np.log2(2.5))


def test_the_keywords_alone_gain_nothing_in_table_iv():
    prior = np.array([0.5, 0.3, 0.2])
    allowed = np.array([[1, 1, 0], [0, 1, 1]], bool)
    true = np.array([[1, 0, 0], [0, 0, 1]], bool)
    assert likelihood_gain(np.tile(prior, (2, 1)), true, prior, allowed) == pytest.approx(0)


def test_the_five_tables_by_hand():
    truth = np.array([[0.5, 0, 0], [0, 0.5, 0], [0.5, 0, 0], [0, 0, 0.5]])
    corpus = Corpus.from_lists(
        [[0, 1], [0, 1]], [["a", "b"], ["a", "c"]], truth=truth, truth_vocabulary=list("abc")
    )
    regions = np.array([[1, 0, 0], [0, 0.5, 0.5]] * 2)
    tables = information_tables(regions, corpus, np.array([0.5, 0.25, 0.25]), {})
    assert {name: row["information"] for name, row in tables.items()} == pytest.approx(
        {"I": 0, "II": 0.5, "III": 1, "IV": 1.5, "V": 1.5}
    )
    assert tables["V"]["weighted_entropy"] == pytest.approx(np.log2(3))
    assert tables["I"]["kl_model"] == pytest.approx(tables["I"]["kl_prior"])


def test_without_region_truth_there_is_no_table_v_and_a_wordless_picture_is_not_scored():
    corpus = Corpus.from_lists([[0], [1], [1]], [["a"], ["b"], []])
    tables = information_tables(np.full((3, 2), 0.5), corpus, np.full(2, 0.5), {})
    assert list(tables) == ["I", "II", "III", "IV"]
    assert tables["IV"] == {"entropy": 1, "conditional_entropy": 0, "information": 1}


@pytest.mark.parametrize("with_truth", [True, False])
def test_shuffled_words_gain_no_likelihood(with_truth):
    random = np.random.default_rng(0)
    words = tuple("abcdefghijkl")
    kinds = np.array([random.choice(12, 2, replace=False) for _ in range(600)])
    blobs = 3 * random.normal(size=(12, 6))[kinds] + random.normal(size=(600, 2, 6))
    truth = {"truth": np.eye(12)[kinds.ravel()] / 2, "truth_vocabulary": words} if with_truth else {}
    corpus = Corpus.from_lists(list(blobs), [[words[k] for k in row] for row in kinds], **truth)
    train, heldout = corpus.take(slice(400)), corpus.take(slice(400, None))
    models = (
        make_model("linear-D-2", nodes=30).fit(c)
        for c in (train, train.with_words_of(random.permutation(400)))
    )
    real, shuffled = (information_tables(m.predict_regions(heldout), heldout, m.prior_, {}) for m in models)
    for table in ("I", "III"):
        assert shuffled[table]["likelihood_gain"] < 0.02 < 0.2 < real[table]["likelihood_gain"]
    assert shuffled["III"]["information"] > shuffled["I"]["information"] > 0

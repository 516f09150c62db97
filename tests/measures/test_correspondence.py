import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.correspondence import named_shares, true_words
from wordpix.measures.related import related_credit, related_score

HIERARCHY = {"tiger": ("cat", "animal"), "lion": ("cat", "animal")}


def regions(truth, truth_vocabulary, vocabulary, sizes=None):
    blobs = [[0] * size for size in sizes or [len(truth)]]
    return Corpus.from_lists(blobs, [vocabulary] * len(blobs), truth=truth, truth_vocabulary=truth_vocabulary)


def test_true_words_are_the_commonest_and_any_with_a_quarter():
    truth = [
        [0.5, 0.25, 0.125, 0.125, 0],
        [0.02, 0.02, 0.02, 0.021, 0.02],  # none has a quarter
        [0, 0, 0, 0, 0],
        [0.1, 0, 0, 0, 0.9],  # the commonest is not in the vocabulary
    ]
    corpus = regions(truth, tuple("abcde"), list("abcd")).with_vocabulary(list("dcba"))
    named = [{corpus.vocabulary[w] for w in np.flatnonzero(row)} for row in true_words(corpus)]
    assert named == [{"a", "b"}, {"d"}, set(), set()]


def test_a_pictures_score_counts_only_its_labelled_regions():
    corpus = regions([[1, 0], [0, 1], [0, 0], [0, 0]], ("a", "b"), ["a", "b"], sizes=[3, 1])
    np.testing.assert_array_equal(named_shares(np.zeros(4, int), corpus), [0.5, np.nan])


def test_a_corpus_without_truth_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="masks"):
        true_words(Corpus.from_lists([[0]], [["a"]]))


def test_tiger_earns_more_than_cat_on_a_tiger_and_lion_earns_nothing():
    corpus = regions(np.diag([0.1, 0.3, 0.6]), ("tiger", "lion", "grass"), ["tiger"])
    credit = related_credit(corpus, HIERARCHY, ["tiger", "cat", "lion", "grass", "sofa"])
    np.testing.assert_allclose(credit, [[1, 0.25, 0, 0, 0], [0, 0.75, 1, 0, 0], [0, 0, 0, 1, 0]])
    assert related_score(np.array([0, 2, 3]), credit) == pytest.approx(3)
    assert related_score(np.array([1, 1, 3]), credit) == pytest.approx(2)


def test_a_word_earns_nothing_on_a_region_known_only_by_its_ancestor():
    corpus = regions(np.eye(2), ("cat", "tiger"), ["cat", "tiger"])
    np.testing.assert_allclose(related_credit(corpus, HIERARCHY), [[0.5, 0], [0.5, 1]])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 30))
def test_blind_guesses_of_any_word_earn_the_same(seed, count):
    truth = np.random.default_rng(seed).random((count, 3)) ** 4 * [0.01, 0.1, 1]
    words = ["tiger", "lion", "cat", "animal", "grass"]
    credit = related_credit(regions(truth, ("tiger", "lion", "grass"), words), HIERARCHY, words)
    assert [related_score(np.full(count, w), credit) for w in range(5)] == pytest.approx([1] * 5)

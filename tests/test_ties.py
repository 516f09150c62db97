import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from wordpix.measures.annotation import prediction_score
from wordpix.ties import largest, nudges, rounded


def test_rounding_keeps_seven_digits_at_any_size_and_joins_what_differs_beyond_them():
    values = np.random.default_rng(0).normal(size=601) * 10.0 ** np.arange(-300, 301)
    assert_allclose(rounded(values), values, rtol=6e-8)
    assert_array_equal(rounded(values * (1 + 1e-15)), rounded(values))
    assert_array_equal(rounded([0, np.inf, -np.inf, np.nan]), [0, np.inf, -np.inf, np.nan])


def test_the_largest_are_those_of_a_stable_sort_whatever_the_last_bits():
    random = np.random.default_rng(0)
    values = random.integers(-3, 4, (200, 12)) / 10
    disturbed = values * (1 + 1e-15 * random.normal(size=values.shape))
    for count in 1, 5, 12:
        assert_array_equal(largest(disturbed, count), np.argsort(-values, kind="stable")[:, :count])


def test_a_word_does_not_win_by_its_last_bit():
    assert prediction_score(np.array([[0.3, 0.1 + 0.2]]), np.array([[True, False]])) == 1


def test_a_nudge_does_not_depend_on_the_other_pictures_of_a_block():
    assert_array_equal(nudges(9, 20)[:4, :7], nudges(4, 7))

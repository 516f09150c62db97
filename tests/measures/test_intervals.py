import numpy as np
import pytest
from scipy import stats

from wordpix.measures.intervals import paired_interval

TEN = np.random.default_rng(0).normal(0.3, 1, 10)


def test_without_shared_pictures_it_is_students_interval():
    assert paired_interval(TEN, 0) == pytest.approx(
        (TEN.mean(), *stats.ttest_1samp(TEN, 0).confidence_interval())
    )


def test_ten_samples_split_75_to_25_widen_it_by_the_published_factor():
    (_, low, high), (_, plain_low, plain_high) = paired_interval(TEN, 25 / 75), paired_interval(TEN, 0)
    assert (high - low) / (plain_high - plain_low) == pytest.approx(2.08, abs=0.005)


def test_missing_differences_are_left_out_and_one_gives_no_interval():
    assert paired_interval([*TEN, np.nan], 0.2) == paired_interval(TEN, 0.2)
    np.testing.assert_equal(paired_interval([0.5, np.nan], 0.2), (0.5, np.nan, np.nan))
    assert np.isnan(paired_interval([], 0.2)).all()

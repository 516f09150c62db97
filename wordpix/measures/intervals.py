"""How sure a mean difference is, when the samples share pictures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    error: float  # standard; NaN if it is unknown
    freedom: float

    def ends(self, tests: int = 1) -> tuple[float, float]:
        """Of Student's 95% interval, or of one of so many `tests` that share the 5% (Bonferroni)."""
        half = float(stdtrit(self.freedom, 1 - (1 - CONFIDENCE) / 2 / tests) * self.error)
        return self.mean - half, self.mean + half


def paired_estimate(differences: ArrayLike, test_ratio: float) -> Estimate:
    """From one difference a sample. NaN differences are left out, and an error needs two.

    Nadeau and Bengio (Machine Learning 52, 2003) multiply the variance by 1/samples + test/train in place
    of 1/samples. `test_ratio` is test/train, in pictures; 0 gives the plain error, for samples that
    share none.
    """
    values = np.asarray(differences, float)
    values = values[~np.isnan(values)]
    count = len(values)
    if count < 2:
        return Estimate(float(values[0]) if count else np.nan, np.nan, np.nan)
    error = np.sqrt(values.var(ddof=1) * (1 / count + test_ratio))
    return Estimate(float(values.mean()), float(error), count - 1)


def paired_interval(differences: ArrayLike, test_ratio: float) -> tuple[float, float, float]:
    """The mean of `paired_estimate`, and the low and high end of its 95% interval."""
    estimate = paired_estimate(differences, test_ratio)
    return estimate.mean, *estimate.ends()

"""How sure a mean difference is, when the samples share pictures."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

CONFIDENCE = 0.95


def paired_interval(differences: ArrayLike, test_ratio: float) -> tuple[float, float, float]:
    """The mean of one difference a sample, and the low and high end of its 95% interval.

    Nadeau and Bengio (Machine Learning 52, 2003) multiply the variance by 1/samples + test/train in place
    of 1/samples. `test_ratio` is test/train, in pictures; 0 gives Student's interval, for samples that
    share none. NaN differences are left out, and with fewer than two the ends are NaN.
    """
    values = np.asarray(differences, float)
    values = values[~np.isnan(values)]
    count = len(values)
    if count < 2:
        return float(values[0]) if count else np.nan, np.nan, np.nan
    error = np.sqrt(values.var(ddof=1) * (1 / count + test_ratio))
    mean, half = float(values.mean()), float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error)
    return mean, mean - half, mean + half

"""95% confidence intervals."""

from math import inf, nan, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_Z = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    """The range in which a true value lies, with 95% confidence."""

    low: float
    high: float


def rate_interval(successes: float, trials: int) -> Interval:
    """Return Wilson's interval for a rate, which stays sensible at 0% and 100%."""
    if not trials:
        return Interval(0.0, 1.0)
    middle = (successes + _Z**2 / 2) / (trials + _Z**2)
    half_width = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    # Rounding must not leave a rate of exactly 0 or 1 outside its own interval.
    low = middle - half_width if successes else 0.0
    high = middle + half_width if successes < trials else 1.0
    return Interval(low, high)


def mean(values: ArrayLike) -> float:
    """Return the mean, or NaN if there are no values."""
    array = np.asarray(values, float)
    return float(array.mean()) if array.size else nan


def mean_interval(values: ArrayLike, independent: int | None = None) -> Interval:
    """Return Student's t interval for the mean of `values`.

    `independent` is the number of independent values, if some are only repeats of others.
    """
    from scipy.special import stdtrit

    array = np.asarray(values, float)
    count = independent or array.size
    if count < 2:
        return Interval(-inf, inf)
    half_width = float(stdtrit(count - 1, 0.975) * array.std() / sqrt(count - 1))
    return Interval(mean(array) - half_width, mean(array) + half_width)

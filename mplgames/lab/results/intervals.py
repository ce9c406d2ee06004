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
    reach = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    # Rounding must not leave a rate of exactly 0 or 1 outside its own interval.
    return Interval(
        middle - reach if successes else 0.0, middle + reach if successes < trials else 1.0
    )


def mean(values: ArrayLike) -> float:
    """Return the mean, or NaN if there are no values."""
    array = np.asarray(values, float)
    return float(array.mean()) if array.size else nan


def mean_interval(values: ArrayLike, independent: int | None = None) -> Interval:
    """Return Student's interval for a mean, where only so many values may be `independent`."""
    from scipy.special import stdtrit

    array = np.asarray(values, float)
    if (count := independent or array.size) < 2:
        return Interval(-inf, inf)
    reach = float(stdtrit(count - 1, 0.975) * array.std() / sqrt(count - 1))
    return Interval(mean(array) - reach, mean(array) + reach)

"""Confidence intervals that stay valid when sampling stops as soon as the answer is clear.

The sample sizes at which we look are fixed beforehand. Each look spends a share of the allowed error,
in proportion to the samples that it adds, on a two-sided Student's t interval. By the union bound, all
the intervals cover the truth together with the stated confidence, whichever look ends the sampling.
"""

import math
from collections.abc import Sequence
from statistics import mean, stdev

from .spec import Interval

# Fewer equal values than this are too easily luck on a coarse scale, such as an accuracy.
IDENTICAL_DECIDE_FROM = 5


def looks(cap: int) -> list[int]:
    """The sample sizes to look at: 3, 5, 10, 20, 40 and so on, ending at `cap`."""
    sizes = [3, *(5 * 2**k for k in range(cap.bit_length()))]
    return [size for size in sizes if size < cap] + [cap]


def error_share(size: int, planned: Sequence[int]) -> float:
    """The share of the allowed error that the look at `size` samples spends."""
    return (size - max((look for look in planned if look < size), default=0)) / planned[-1]


def too_alike(values: Sequence[float]) -> bool:
    """Whether a few values are equal, but for rounding, and so say nothing about their spread."""
    return len(values) < IDENTICAL_DECIDE_FROM and math.isclose(min(values), max(values))


def mean_interval(values: Sequence[float], error: float) -> Interval | None:
    """An interval that misses the true mean with chance `error`; None when the values cannot give one."""
    if too_alike(values):
        return None
    if len(set(values)) == 1:
        return values[0], values[0]
    return around(mean(values), stdev(values) / math.sqrt(len(values)), len(values) - 1, error)


def around(estimate: float, standard_error: float, freedom: float, error: float) -> Interval | None:
    from scipy.special import stdtrit

    half = -float(stdtrit(freedom, error / 2)) * standard_error
    return (estimate - half, estimate + half) if math.isfinite(abs(estimate) + half) else None

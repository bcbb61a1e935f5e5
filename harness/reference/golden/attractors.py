"""Snapping real numbers to the nearest Fibonacci "attractor": 0, ±1, ±2, ±3, ±5, ±8 and so on."""

import itertools
import math
import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray


def nearest_attractor(values: ArrayLike) -> NDArray[np.float64]:
    """The nearest attractor to each value, taken as a float64. A tie goes toward zero.

    The choice is exact over the whole range. An attractor beyond 2^53 is then rounded to a float64.
    """
    reals = np.asarray(values, np.float64)
    if not np.isfinite(reals).all():
        raise ValueError("an infinite value or a NaN has no nearest attractor")
    return np.asarray(np.copysign(_ATTRACTORS[np.searchsorted(_BORDERS, np.abs(reals))], reals))


def _attractors() -> Iterator[int]:
    yield 0
    current, following = 1, 2
    while current <= sys.float_info.max:
        yield current
        current, following = following, current + following


def _last_float_of(lower: int, upper: int) -> float:
    """The largest float that is no nearer to `upper` than to `lower`."""
    middle = (lower + upper) / 2
    numerator, denominator = middle.as_integer_ratio()
    return math.nextafter(middle, 0) if 2 * numerator > (lower + upper) * denominator else middle


_ATTRACTORS = np.array([float(attractor) for attractor in _attractors()])
_BORDERS = np.array([_last_float_of(*pair) for pair in itertools.pairwise(_attractors())])

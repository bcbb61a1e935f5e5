"""How easily simple expressions match a number by chance."""

from collections.abc import Iterable
from itertools import product


def simple_expressions(base: float, largest: int) -> set[float]:
    """Every base^k · p/q with k from -`largest` to `largest` but not 0, and p and q from 1 to `largest`."""
    whole = range(1, largest + 1)
    return {round(base ** (sign * k) * p / q, 12) for sign, k, p, q in product((1, -1), whole, whole, whole)}


def chance_of_match(values: Iterable[float], gap: float, low: float, high: float) -> float:
    """The share of targets between `low` and `high` that lie within `gap` of one of the values."""
    covered, reached = 0.0, low
    for value in sorted(values):
        start, end = max(value - gap, reached), min(value + gap, high)
        if end > start:
            covered, reached = covered + end - start, end
    return covered / (high - low)

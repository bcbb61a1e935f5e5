"""Zeckendorf's decomposition: a whole number as a sum of Fibonacci numbers, no two of them neighbours.

Digit i stands for F(i + 2), so the places are worth 1, 2, 3, 5, 8 and so on, lowest first.
"""

import math
import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .constants import PHI, fibonacci

MAX_BITS = 1 << 18  # the time grows with the square of a number's length

_PLACES = np.array([fibonacci(index) for index in range(2, 94)], np.uint64)  # all that fit 64 bits


def log_phi_pi(x: float) -> float:
    """The logarithm to base φ^π, about 4.53, in which the proposal states its costs."""
    return math.log(x, PHI**math.pi)


def decompose(number: SupportsIndex) -> list[int]:
    """The indices of the Fibonacci numbers that sum to `number`, largest first: 100 gives [11, 6, 4]."""
    try:
        rest = operator.index(number)
    except TypeError:
        raise ValueError(f"only integers have a Zeckendorf form, not {number!r}") from None
    if rest.bit_length() > MAX_BITS:
        raise ValueError(f"an integer of {rest.bit_length():,} bits is over the limit of {MAX_BITS:,}")
    if rest < 0:
        raise ValueError("a negative integer has no Zeckendorf form")
    index, term, following = 1, 1, 1
    while following <= rest:
        index, term, following = index + 1, following, term + following
    indices = []
    while rest:
        if term <= rest:
            indices.append(index)
            rest -= term
        index, term, following = index - 1, following - term, term
    return indices


def digit_count(number: SupportsIndex) -> int:
    """The digits needed to write `number`. Zero needs none, as in `int.bit_length`."""
    return max(decompose(number), default=1) - 1


def to_digits(values: ArrayLike, width: int | None = None) -> NDArray[np.uint8]:
    """The digits of integers of up to 64 bits, along a new last axis, by default as long as they need."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"expected integers of up to 64 bits, not values of type {array.dtype}")
    if array.size and array.min() < 0:
        raise ValueError(f"a negative integer has no Zeckendorf form, got {array.min()}")
    rest = array.astype(np.uint64)
    needed = digit_count(rest.max(initial=0))
    if width is not None and width < needed:
        raise ValueError(f"{rest.max(initial=0)} needs {needed} Zeckendorf digits, more than {width}")
    digits = np.zeros((needed if width is None else width, *array.shape), np.uint8)
    for place in reversed(range(needed)):
        digits[place] = rest >= _PLACES[place]
        rest -= digits[place] * _PLACES[place]
    return np.ascontiguousarray(np.moveaxis(digits, 0, -1))


def from_digits(digits: ArrayLike) -> NDArray[np.uint64]:
    """The inverse of `to_digits`. Digits that are no Zeckendorf form are refused."""
    array = np.atleast_1d(digits)
    ones = array == 1
    if not (ones | (array == 0)).all() or (ones[..., 1:] & ones[..., :-1]).any():
        raise ValueError("Zeckendorf digits are zeros and ones, with no two ones together")
    places = _PLACES[: ones.shape[-1]]
    values = np.asarray(ones[..., : len(places)] @ places, np.uint64)
    wrapped = ones[..., len(_PLACES) - 1 : len(_PLACES)].any(-1) & (values < _PLACES[-1])
    if wrapped.any() or ones[..., len(places) :].any():
        raise ValueError("these digits spell an integer of more than 64 bits")
    return values

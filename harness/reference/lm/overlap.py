"""How much of a test text was there to be memorised."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

LENGTH = 50
_PIECE = 1 << 18


def overlap(train: str | Iterable[str], test: str, length: int = LENGTH) -> float:
    """The share of `test`'s characters that lie in a run of at least `length` that is also in `train`.

    Runs are compared by a 64-bit hash. Memory grows with the test text alone.
    """
    if length < 1:
        raise ValueError(f"The length of a shared run must be positive, not {length}.")
    if len(test) < length:
        return 0.0
    wanted, place = np.unique(_hashes(test, length), return_inverse=True)
    found = np.zeros(len(wanted), bool)
    text = ""
    for chunk in [train] if isinstance(train, str) else train:
        for offset in range(0, len(chunk), _PIECE):
            text = text[-length:] + chunk[offset : offset + _PIECE]
            seen = np.sort(_hashes(text, length))  # sorted queries keep the search in cache
            nearest = np.searchsorted(wanted, seen).clip(max=len(wanted) - 1)
            found[nearest[wanted[nearest] == seen]] = True
    starts = np.flatnonzero(found[place])
    return float(np.diff(starts, append=len(test)).clip(max=length).sum() / len(test))


def _hashes(text: str, length: int) -> NDArray[np.uint64]:
    """One for each run of `length` characters, built from two overlapping shorter runs at each step."""
    hashes = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)
    span = 1
    while span < length:
        step = min(span, length - span)
        left = hashes[:-step] * np.uint64(0x9E3779B97F4A7C15)
        hashes = (left ^ (left >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) + hashes[step:]
        span += step
    return hashes

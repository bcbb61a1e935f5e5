"""The features of a prompt, and an index from each feature to the lessons that have it."""

import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .words import words

STEM = 4  # letters, so that "booking" meets "booked"
PAIR_WEIGHT = 0.5
# A search reads this many entries, rarest features first, so its cost does not grow with the board.
BUDGET = 8000

_NUMBER = np.dtype("<u4")


class Features(NamedTuple):
    """Hashes of the whole prompt, then of its words and their stems, then of its pairs of words."""

    plain: str
    hashes: list[int]
    weights: NDArray[np.float64]

    def packed(self) -> bytes:
        return np.array(self.hashes, _NUMBER).tobytes()


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


@lru_cache(maxsize=16)
def features(prompt: str) -> Features:
    found = words(prompt)
    plain = " ".join(found)
    stems = [f"{word[:STEM]}\t" for word in found if len(word) >= STEM]
    pairs = [f"{first} {second}" for first, second in pairwise(["", *found, ""])]
    weights = dict.fromkeys(map(_hash, [f"\n{plain}", *found, *stems]), 1.0)
    weights |= dict.fromkeys(map(_hash, pairs), PAIR_WEIGHT)
    return Features(plain, list(weights), np.array(list(weights.values())))


class Index:
    """For each feature, its lessons' numbers as bytes, which are compact and join in one call."""

    def __init__(self) -> None:
        self._lessons: dict[int, bytes] = {}

    def add(self, lesson: int, found: Features) -> None:
        entry = lesson.to_bytes(_NUMBER.itemsize, "little")
        for feature in found.hashes:
            self._lessons[feature] = self._lessons.get(feature, b"") + entry

    def add_packed(self, lessons: Sequence[int], packed: Sequence[bytes]) -> None:
        """The same as `add` for each lesson in rising order, but fast enough for start-up."""
        owners = np.repeat(np.array(lessons, np.uint64), [len(each) // _NUMBER.itemsize for each in packed])
        entries = np.sort(np.frombuffer(b"".join(packed), _NUMBER).astype(np.uint64) << 32 | owners)
        hashes, starts = np.unique(entries >> 32, return_index=True)
        numbers = entries.astype(_NUMBER).tobytes()
        bounds = pairwise([*(starts * _NUMBER.itemsize).tolist(), len(numbers)])
        for feature, (start, end) in zip(hashes.tolist(), bounds, strict=True):
            self._lessons[feature] = self._lessons.get(feature, b"") + numbers[start:end]

    def remove(self, lesson: int, found: Features) -> None:
        for feature in found.hashes:
            lessons = np.frombuffer(self._lessons.pop(feature, b""), _NUMBER)
            if others := lessons[lessons != lesson].tobytes():
                self._lessons[feature] = others

    def alike(self, found: Features) -> list[int]:
        """The lessons whose whole prompt has the same hash."""
        lessons: list[int] = np.frombuffer(self._lessons.get(found.hashes[0], b""), _NUMBER).tolist()
        return lessons

    def familiarity(self, found: Features) -> float:
        """The share of the prompt's letters that are in words, or stems, seen before."""
        every = found.plain.split()
        seen = [w for w in every if _hash(w) in self._lessons or _hash(f"{w[:STEM]}\t") in self._lessons]
        return sum(map(len, seen)) / max(1, sum(map(len, every)))

    def search(self, found: Features, lessons: int) -> tuple[NDArray[np.float64], float]:
        """The prompt's inner product with each lesson, and its own length. Rare features weigh most."""
        lists = [self._lessons.get(feature, b"") for feature in found.hashes]
        counts = np.array(list(map(len, lists))) // _NUMBER.itemsize
        weights = found.weights * (1 - np.log(np.maximum(counts, 1)) / math.log(lessons + 2))
        order = counts.argsort(kind="stable")
        order = order[: counts[order].cumsum().searchsorted(BUDGET, side="right")]
        entries = np.frombuffer(b"".join([lists[place] for place in order.tolist()]), _NUMBER)
        products = np.bincount(entries, weights[order].repeat(counts[order]))
        return products.astype(np.float64, copy=False), math.sqrt(weights.sum())

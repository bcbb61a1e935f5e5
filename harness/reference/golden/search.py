"""Fibonacci-step search of a sorted sequence, and the binary search that it is measured against.

Each returns the key's place, or -1 if it is absent, and the number of items that it read.
"""

from typing import Any, Protocol


class Sorted(Protocol):
    """Anything indexable whose items ascend, such as a list, a range or an array."""

    def __getitem__(self, place: int, /) -> Any: ...

    def __len__(self) -> int: ...


def fibonacci_search(items: Sorted, key: Any, start: int = 0, stop: int | None = None) -> tuple[int, int]:
    """Search `items[start:stop]`, splitting it at Fibonacci numbers."""
    start, stop, _ = slice(start, stop).indices(len(items))
    step, span = 1, 1  # neighbouring Fibonacci numbers; fewer than `span` places remain in question
    while span <= stop - start:
        step, span = span, step + span
    probes = 0
    while span > 1:
        place = start + step - 1
        if place < stop:
            probes += 1
            item = items[place]
            if item == key:
                return place, probes
            if item < key:
                start = place + 1
                step, span = 2 * step - span, span - step
                continue
        step, span = span - step, step
    return -1, probes


def binary_search(items: Sorted, key: Any, start: int = 0, stop: int | None = None) -> tuple[int, int]:
    """Search `items[start:stop]` by halves."""
    start, stop, _ = slice(start, stop).indices(len(items))
    probes = 0
    while start < stop:
        place = (start + stop) // 2
        probes += 1
        item = items[place]
        if item == key:
            return place, probes
        start, stop = (place + 1, stop) if item < key else (start, place)
    return -1, probes

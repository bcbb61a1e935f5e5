import math

import pytest

from harness.reference.golden import PHI
from harness.reference.golden.search import binary_search, fibonacci_search


class Watched(list):
    def __getitem__(self, place):
        self.read.append(place)
        return super().__getitem__(place)


@pytest.mark.parametrize(("search", "base"), [(fibonacci_search, PHI), (binary_search, 2)])
def test_every_key_and_gap_of_every_length_with_the_probes_counted(search, base):
    items = Watched(range(0, 200, 2))
    for stop in range(3, 95):
        for key in range(2 * stop + 3):
            items.read = []
            place, probes = search(items, key, 3, stop)
            assert place == (key // 2 if key in range(6, 2 * stop, 2) else -1)
            assert probes == len(set(items.read)) <= math.log(stop - 2, base) + 1
            assert all(3 <= read < stop for read in items.read)


def test_the_steps_are_fibonacci_numbers():
    items = Watched(range(1, 89))
    items.read = []
    assert fibonacci_search(items, 1, 0, 88) == (0, 9)
    assert [place + 1 for place in items.read] == [55, 34, 21, 13, 8, 5, 3, 2, 1]


@pytest.mark.parametrize("search", [fibonacci_search, binary_search])
def test_the_bounds_are_those_of_a_slice(search):
    items = [1, 3, 5]
    assert [search(items, key)[0] for key in range(7)] == [-1, 0, -1, 1, -1, 2, -1]
    assert [search(items, key, -2, 9)[0] for key in (1, 3, 5, 7)] == [-1, 1, 2, -1]

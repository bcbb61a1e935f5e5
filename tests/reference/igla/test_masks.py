import numpy as np
import pytest

from harness.reference.igla.masks import FIBONACCI_DISTANCES, mask, rule110, rule110_distances


def test_the_mask_holds_the_proposals_distances():
    assert FIBONACCI_DISTANCES == (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
    sees = mask(FIBONACCI_DISTANCES, 512)
    assert (511 - np.flatnonzero(sees[511]))[::-1].tolist() == list(FIBONACCI_DISTANCES)
    assert sees.sum() == sum(512 - distance for distance in FIBONACCI_DISTANCES)
    assert not np.triu(sees).any()


def test_rule_110_equals_its_boolean_formula_on_an_unbounded_row():
    cells = 1  # bit d is the cell at distance d to the left
    for row in rule110(200):
        assert sum(1 << int(d) for d in np.flatnonzero(row)) == cells
        left, right = cells >> 1, cells << 1
        cells = (cells | right) & ~(left & cells & right)


def test_a_generation_gives_distances_without_zero():
    assert rule110_distances(5) == (4, 5)  # 110001
    assert rule110_distances()[-1] == 144
    with pytest.raises(ValueError, match="negative"):
        rule110(-1)

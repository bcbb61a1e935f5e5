import math
import sys
from fractions import Fraction

import numpy as np
import pytest

from harness.reference.golden import fibonacci
from harness.reference.golden.attractors import nearest_attractor


def test_both_signs_and_ties():
    values = [[0.5, 0.51, 4, 4.01], [-0.4, -4, -6.6, 100]]
    assert nearest_attractor(values).tolist() == [[0, 1, 3, 5], [0, -3, -8, 89]]
    assert nearest_attractor(sys.float_info.max) == float(fibonacci(1476))


def test_the_floats_beside_each_border_agree_with_exact_arithmetic():
    for index in range(2, 1476, 7):
        pair = fibonacci(index), fibonacci(index + 1)
        middle = sum(pair) / 2
        for value in (math.nextafter(middle, 0), middle, math.nextafter(middle, math.inf)):
            assert nearest_attractor(value) == float(min(pair, key=lambda a: abs(Fraction(value) - a)))


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_only_finite_values_have_an_attractor(value):
    with pytest.raises(ValueError, match="no nearest attractor"):
        nearest_attractor([1, value])

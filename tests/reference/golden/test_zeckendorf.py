import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reference.golden import fibonacci
from harness.reference.golden.zeckendorf import decompose, digit_count, from_digits, log_phi_pi, to_digits


def test_known_forms():
    assert [decompose(n) for n in (0, 1, 2, 4, 100)] == [[], [2], [3], [4, 2], [11, 6, 4]]
    assert to_digits(12).tolist() == [1, 0, 1, 0, 1]
    assert [digit_count(n) for n in (0, 1, 12, 13)] == [0, 1, 5, 6]
    assert log_phi_pi(2000) == pytest.approx(5.0278, abs=1e-4)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**60))
def test_terms_sum_to_the_number_and_are_not_neighbours(number):
    indices = decompose(number)
    assert sum(map(fibonacci, indices)) == number
    assert (np.diff([*indices, 0]) <= -2).all()


def test_counting_gives_the_bit_patterns_without_neighbouring_ones_in_order():
    patterns = [bits for bits in range(1 << 12) if not bits & bits >> 1]
    assert (to_digits(np.arange(len(patterns))) @ (1 << np.arange(12))).tolist() == patterns


def test_arrays_agree_with_single_integers_up_to_64_bits():
    values = np.random.default_rng(0).integers(0, 2**64, (4, 6), np.uint64)
    values[0, :2] = 0, 2**64 - 1
    digits = to_digits(values.T, width=100)
    assert digits.shape == (6, 4, 100)
    for value, row in zip(values.T.ravel(), digits.reshape(-1, 100), strict=True):
        assert (np.flatnonzero(row)[::-1] + 2).tolist() == decompose(value)
    assert np.array_equal(from_digits(digits), values.T)
    assert from_digits(to_digits([])).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: decompose(-1), "negative"),
        (lambda: decompose(2.0), "only integers"),
        (lambda: decompose(1 << 10**6), "over the limit"),
        (lambda: to_digits([3, -4]), "negative integer .* got -4"),
        (lambda: to_digits([0.5]), "expected integers"),
        (lambda: to_digits([2**64]), "up to 64 bits"),
        (lambda: to_digits([13], width=5), "needs 6"),
        (lambda: from_digits([1, 1]), "no two ones"),
        (lambda: from_digits([2]), "zeros and ones"),
        (lambda: from_digits([0, 1] * 46), "more than 64 bits"),
        (lambda: from_digits([0] * 92 + [1]), "more than 64 bits"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

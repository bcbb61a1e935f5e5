"""Stochastic rounding: only to a neighbour, without bias, and with no pattern."""

from dataclasses import replace

import numpy as np
import pytest

from harness.reference.formats import BF16, GF16, INT4, MXFP4, Format

DRAWS = 20_000


def stochastic(fmt, seed=0):
    return replace(fmt, rounding="stochastic", seed=seed)


def assert_unbiased(rounded, exact, step):
    """Each column of `rounded` holds draws for one value of `exact`, which starts on the grid."""
    offsets, fractions = (rounded - exact[0]) / step, (exact - exact[0]) / step
    assert ((offsets == np.floor(fractions)) | (offsets == np.ceil(fractions))).all()
    errors = offsets.mean(axis=0) - fractions
    assert np.abs(errors).max() < 4.5 * 0.5 / np.sqrt(DRAWS)
    assert abs(errors.mean()) < 4.5 * 0.5 / np.sqrt(rounded.size)


@pytest.mark.parametrize(
    ("fmt", "dtype", "start", "step"),
    [
        (GF16, "f4", 1, 2**-9),
        (GF16, "f8", -1, -(2**-9)),
        (GF16, "f4", 0, 2**-39),
        (BF16, "f4", 1, 2**-7),
        (Format(12, 3), "f4", 2**-140, 2**-143),
    ],
    ids=str,
)
def test_no_bias_on_a_fine_grid_across_two_steps(fmt, dtype, start, step):
    exact = start + step * np.linspace(0, 2, 65)
    x = np.tile(exact, (DRAWS, 1)).astype(dtype)
    fmt = stochastic(fmt)
    assert_unbiased(fmt.round(x).astype(float), exact, step)
    np.testing.assert_array_equal(fmt.decode(fmt.encode(x)), fmt.round(x))


@pytest.mark.parametrize(("fmt", "largest", "step"), [(MXFP4, 6, 0.5), (INT4, 7, 1)], ids=str)
def test_no_bias_in_blocks(fmt, largest, step):
    exact = step * np.linspace(0, 2, 17)
    x = np.tile(np.append(exact, largest), (DRAWS, 1)).astype(np.float32)
    fmt = stochastic(fmt)
    assert_unbiased(fmt.round(x)[:, :-1].astype(float), exact, step)
    np.testing.assert_array_equal(fmt.decode(fmt.encode(x)), fmt.round(x))


def test_positions_and_seeds_are_uncorrelated():
    halves = np.full(2**16, 1 + 2**-10, np.float32)
    flips = np.array([stochastic(GF16, seed).round(halves) > 1 for seed in range(8)]) * 2.0 - 1
    by_lag = np.fft.irfft(np.abs(np.fft.rfft(flips)) ** 2)[:, 1:] / halves.size
    by_seed = (flips @ flips.T / halves.size)[np.triu_indices(8, 1)]
    assert np.abs(by_lag).max() < 6 / np.sqrt(halves.size)
    assert np.abs(by_seed).max() < 4 / np.sqrt(halves.size)

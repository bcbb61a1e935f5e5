"""The product against float64 arithmetic on the decoded matrix."""

import numba
import numpy as np
import pytest
import torch

from harness.reference.formats import BF16, DLFLOAT16, E4M3, FP16, GF16, Format, matvec, matvec_kernel

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def problem(rows, columns, fmt=GF16):
    rng = np.random.default_rng(rows + columns)
    return fmt.encode(rng.standard_normal((rows, columns), "f4")), rng.standard_normal(columns, "f4")


def expected(codes, vector, fmt=GF16):
    return fmt.decode(codes).astype(float) @ vector


@pytest.mark.parametrize("fmt", [GF16, FP16, BF16, DLFLOAT16, E4M3, Format(12, 3)], ids=str)
def test_every_way_that_rows_and_columns_can_end(fmt):
    for shape in [(0, 5), (5, 0), (1, 1), (4, 15), (4, 16), (7, 17), (9, 47), (233, 144), (144, 233)]:
        codes, vector = problem(*shape, fmt)
        np.testing.assert_allclose(matvec(codes, vector, fmt), expected(codes, vector, fmt), atol=2e-5)


@pytest.mark.parametrize("fmt", [GF16, FP16, BF16], ids=str)
def test_every_code_has_its_value_in_even_and_odd_columns(fmt):
    for column in (2, 17):
        codes = np.zeros((2**16, 18), np.uint16)
        codes[:, column] = np.arange(2**16)
        np.testing.assert_array_equal(matvec(codes, np.ones(18), fmt), fmt.decode(codes[:, column]))


@pytest.mark.parametrize("size", [1e-30, 1e30, np.inf])
def test_vectors_far_outside_the_format(size):
    codes, vector = problem(8, 20)
    vector[:] = 0
    vector[7] = size
    np.testing.assert_allclose(matvec(codes, vector), expected(codes, vector), rtol=1e-6)


def test_tensors_strides_and_out():
    codes, vector = problem(1003, 300)
    reference = expected(codes, vector)
    out = torch.empty(1003)
    assert matvec(torch.from_numpy(codes).view(torch.int16), torch.from_numpy(vector), out=out) is out
    np.testing.assert_allclose(out, reference, atol=3e-5)
    np.testing.assert_allclose(matvec(np.asfortranarray(codes), vector.tolist()), reference, atol=3e-5)
    codes, vector = problem(3, 80_000)
    np.testing.assert_allclose(
        matvec(codes[:, ::2], vector[::2]), expected(codes[:, ::2], vector[::2]), atol=2e-3
    )


def test_another_kernel_can_call_it():
    multiply = matvec_kernel(GF16)

    @numba.njit
    def in_halves(codes, vector, out):
        multiply(codes[:100], vector, out[:100])
        multiply(codes[100:], vector, out[100:])

    codes, vector = problem(233, 144)
    out = np.empty(233, np.float32)
    in_halves(codes, vector, out)
    np.testing.assert_allclose(out, expected(codes, vector), atol=2e-5)
    with pytest.raises(ValueError, match="must match"):
        in_halves(codes, vector[:-1], out)


def test_bad_arguments_are_refused():
    codes, vector = problem(16, 16)
    with pytest.raises(ValueError, match="cannot multiply"):
        matvec(codes, vector[1:])
    with pytest.raises(ValueError, match="codes are integers"):
        matvec(GF16.decode(codes), vector)
    for out in (vector, np.empty(15, "f4"), np.empty(16), np.empty(32, "f4")[::2]):
        with pytest.raises(ValueError, match="out must be"):
            matvec(codes, vector, out=out)

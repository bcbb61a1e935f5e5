"""The codec against gfloat, ml_dtypes and NumPy."""

import random
from dataclasses import replace

import gfloat
import gfloat.formats
import ml_dtypes
import numpy as np
import pytest

from harness.reference.formats import BF16, DLFLOAT16, E2M1, E2M3, E3M2, E4M3, E5M2, FP16, GF16, Format

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

PUBLISHED = {
    FP16: (gfloat.formats.format_info_binary16, np.float16),
    BF16: (gfloat.formats.format_info_bfloat16, ml_dtypes.bfloat16),
    E5M2: (gfloat.formats.format_info_ocp_e5m2, ml_dtypes.float8_e5m2),
    E4M3: (gfloat.formats.format_info_ocp_e4m3, ml_dtypes.float8_e4m3fn),
    E3M2: (gfloat.formats.format_info_ocp_e3m2, ml_dtypes.float6_e3m2fn),
    E2M3: (gfloat.formats.format_info_ocp_e2m3, ml_dtypes.float6_e2m3fn),
    E2M1: (gfloat.formats.format_info_ocp_e2m1, ml_dtypes.float4_e2m1fn),
}
SIXTEEN_BITS = [Format(e, 15 - e) for e in range(1, 16)]
SHORTER = [Format(e, m) for e in range(1, 15) for m in range(15 - e) if e + m >= 2]
WITHOUT_INFINITY = [replace(f, specials=s) for f in SHORTER if f.exponent_bits < 8 for s in ("nan", "none")]
RANDOM = random.Random(0).sample(SHORTER, 15) + random.Random(0).sample(WITHOUT_INFINITY, 8)
MODES = {
    "nearest": gfloat.RoundMode.TiesToEven,
    "ties-away": gfloat.RoundMode.TiesToAway,
    "toward-zero": gfloat.RoundMode.TowardZero,
}


class Info(gfloat.FormatInfo):
    """gfloat's formula for the largest value fails past float64, and with one exponent bit."""

    @property
    def max(self):
        return gfloat.decode_ndarray(self, np.array([self.code_of_max]))[0]


def oracle(fmt):
    if fmt in PUBLISHED:
        return PUBLISHED[fmt][0]
    e, m = fmt.exponent_bits, fmt.mantissa_bits
    return Info(
        "oracle",
        1 + e + m,
        m + 1,
        bias=2 ** (e - 1) - 1,
        is_signed=True,
        domain=gfloat.Domain.Extended if fmt.specials == "ieee" else gfloat.Domain.Finite,
        has_nz=True,
        num_high_nans={"ieee": 2**m - 1, "nan": 1, "none": 0}[fmt.specials],
        has_subnormals=True,
        is_twos_complement=False,
    )


def all_values(fmt):
    return gfloat.decode_ndarray(oracle(fmt), np.arange(2**fmt.bits))


def hard_cases(values, dtype):
    """Every value, every midpoint and both its neighbours, and the ends of the range, with both signs."""
    grid = np.unique(np.abs(values[np.isfinite(values)]))
    grid = np.append(grid, [grid[-1] + (grid[-1] - grid[-2]), grid[-1] * 2])
    info = np.finfo(dtype)
    points = np.concatenate([grid, grid[:-1] / 2 + grid[1:] / 2, [info.max, info.tiny, np.inf]]).astype(dtype)
    points = np.concatenate([points, np.nextafter(points, dtype(0)), np.nextafter(points, dtype(np.inf))])
    return np.concatenate([points, -points])


def assert_identical(actual, expected):
    np.testing.assert_array_equal(actual, expected)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual)[numbers], np.signbit(expected)[numbers])


@pytest.mark.parametrize("fmt", [*PUBLISHED, *SIXTEEN_BITS, *RANDOM], ids=str)
def test_every_code_decodes_as_in_gfloat(fmt):
    decoded = fmt.decode(np.arange(2**fmt.bits, dtype=fmt.code_type))
    assert decoded.dtype == np.float32
    assert_identical(decoded, all_values(fmt).astype(np.float32))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("fmt", [*PUBLISHED, *SIXTEEN_BITS, *RANDOM], ids=str)
def test_every_midpoint_and_its_neighbours_round_as_in_gfloat(fmt, dtype):
    values = all_values(fmt)
    x = hard_cases(values, dtype)
    for rounding, saturate in [
        ("nearest", False),
        ("nearest", True),
        ("toward-zero", False),
        ("ties-away", True),
    ]:
        clamps = saturate or fmt.specials == "none"
        expected = gfloat.round_ndarray(oracle(fmt), x.astype(np.float64), MODES[rounding], clamps)
        variant = replace(fmt, rounding=rounding, saturate=saturate)
        assert_identical(variant.round(x), expected.astype(dtype))
        assert_identical(values[variant.encode(x)], expected)


@pytest.mark.parametrize("fmt", PUBLISHED, ids=str)
def test_codes_are_those_of_ml_dtypes_and_numpy(fmt):
    patterns = np.random.default_rng(0).integers(0, 2**32, 100_000, dtype=np.uint32).view(np.float32)
    x = np.concatenate([hard_cases(all_values(fmt), np.float32), patterns[~np.isnan(patterns)]])
    np.testing.assert_array_equal(fmt.encode(x), x.astype(PUBLISHED[fmt][1]).view(fmt.code_type))


def test_gf16_layout():
    assert GF16.encode(np.float32([1.0, 0.1, 100, -0.0])).tolist() == [0x3E00, 0x3733, 0x4B20, 0x8000]
    assert GF16.encode(np.inf) == 0x7E00
    assert np.isnan(GF16.decode(np.arange(0x7E01, 0x8000))).all()


def test_gf16_range():
    assert GF16.max == GF16.decode(0x7DFF) == 4_290_772_992
    assert GF16.smallest == GF16.decode(1) == 2**-39


def test_ties_go_to_even():
    assert GF16.encode(np.float32([1 + 2**-10, 1 + 3 * 2**-10])).tolist() == [0x3E00, 0x3E02]


def test_float64_is_rounded_once():
    assert GF16.encode(np.float64([1 + 2**-10 + 2**-40])).tolist() == [0x3E01]


def test_overflow_follows_the_policy_that_the_name_states():
    x, saturating = np.float32([464, 465]), replace(E4M3, saturate=True)
    np.testing.assert_array_equal(E4M3.round(x), [448, np.nan])
    np.testing.assert_array_equal(saturating.round(x), [448, 448])
    assert (E4M3.name, saturating.name) == ("e4m3", "e4m3:saturate")


@pytest.mark.parametrize("rounding", ["nearest", "toward-zero", "stochastic"])
@pytest.mark.parametrize(
    "fmt", [GF16, BF16, E4M3, DLFLOAT16, Format(12, 3), replace(FP16, saturate=True)], ids=str
)
def test_nan_stays_nan_whatever_its_payload(fmt, rounding):
    fmt = replace(fmt, rounding=rounding)
    x = np.uint32([0x7F800001, 0xFF800001, 0x7FFFFFFF, 0xFFFFFFFF] * 5).view(np.float32)
    assert np.isnan(fmt.round(x)).all()
    assert np.isnan(fmt.decode(fmt.encode(x))).all()


@pytest.mark.parametrize("fmt", [E2M1, Format(15, 0)], ids=str)
def test_nan_is_refused_where_it_has_no_code(fmt):
    assert np.isnan(fmt.round(np.nan))
    with pytest.raises(ValueError, match="no code for NaN"):
        fmt.encode([1.0, np.nan])


def test_sticky_bits_count():
    assert E2M1.round(np.float32([0.25000006, 0.25])).tolist() == [0.5, 0]


@pytest.mark.parametrize("fmt", [*PUBLISHED, *SIXTEEN_BITS, DLFLOAT16], ids=str)
def test_no_format_is_a_broken_rival(fmt):
    assert fmt.decode(fmt.encode(1.0)) == 1.0
    x = np.random.default_rng(0).uniform(1, 1.99, 1000).astype(np.float32)
    assert np.abs(fmt.round(x) - x).max() <= 2.0 ** (-fmt.mantissa_bits - 1) * (2 if fmt.bias == 0 else 1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_dlfloat16_has_no_subnormals_one_nan_and_ties_away(dtype):
    codes = np.arange(2**15)
    values = np.ldexp(1 + (codes % 512) / 512, codes // 512 - 31)
    x = np.abs(hard_cases(values, dtype))
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, x, side="right")
    values[0], values[-1] = 0, np.nan
    np.testing.assert_array_equal(DLFLOAT16.decode(codes), values)
    np.testing.assert_array_equal(DLFLOAT16.encode(x), nearest)
    np.testing.assert_array_equal(DLFLOAT16.round(-x), -values[nearest])


def test_damage_counts_overflow_under_every_policy():
    x = np.float32([0, -0.0, 2**-10, -(2**-11), 1.1 * 2**-10, 464, 465, -1e9, np.inf, np.nan])
    assert E4M3.damage(x) == replace(E4M3, saturate=True).damage(x) == (2, 2)
    assert replace(E4M3, rounding="toward-zero").damage(x) == (1, 3)
    assert GF16.damage(x) == Format(12, 3).damage(x) == (0, 0)


@pytest.mark.parametrize(
    "arguments",
    [
        {"exponent_bits": 0, "mantissa_bits": 7},
        {"exponent_bits": 8, "mantissa_bits": 8},
        {"exponent_bits": 5, "mantissa_bits": -1},
        {"exponent_bits": 5.0, "mantissa_bits": 2},
        {"exponent_bits": 5, "mantissa_bits": 2, "rounding": "up"},
        {"exponent_bits": 5, "mantissa_bits": 2, "specials": "some"},
        {"exponent_bits": 5, "mantissa_bits": 2, "seed": -1},
        {"exponent_bits": 8, "mantissa_bits": 2, "subnormals": False},
    ],
)
def test_impossible_formats_are_refused(arguments):
    with pytest.raises(ValueError, match=r"format|unknown|seed"):
        Format(**arguments)

"""MX formats against gfloat, and scaled integers against their formula."""

from dataclasses import replace

import gfloat
import gfloat.formats as published
import numpy as np
import pytest

from harness.reference.formats import INT4, INT8, MXFP8, Scaled, parse_format

MX = {
    "mxfp8": published.format_info_mxfp8_e4m3,
    "mxfp8-e5m2": published.format_info_mxfp8_e5m2,
    "mxfp6": published.format_info_mxfp6_e2m3,
    "mxfp6-e3m2": published.format_info_mxfp6_e3m2,
    "mxfp4": published.format_info_mxfp4_e2m1,
}


def rows_of_every_size(dtype, columns=83):
    """Rows from float32's subnormals to its largest values, with exact ties and a block of zeros."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(24, columns)) * np.exp2(rng.integers(-12, 1, (24, columns)))
    x[::2] = np.round(x[::2] * 64) / 64
    x[5, :64] = 0
    return (x * np.exp2(np.linspace(-140, 125, 24).round())[:, None]).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", MX)
def test_mx_agrees_with_gfloat(name, dtype):
    fmt, info, x = parse_format(name), MX[name], rows_of_every_size(dtype)
    rounded, (codes, scales) = fmt.round(x), fmt.encode(x)
    for row in range(len(x)):
        for number, start in enumerate(range(0, x.shape[1], 32)):
            block = row, slice(start, start + 32)
            expected = gfloat.quantize_block(info, x[block].astype(float), gfloat.compute_scale_amax)
            np.testing.assert_array_equal(rounded[block], expected)
            stored = [int(scales[row, number]), *codes[block].tolist()]
            np.testing.assert_array_equal(list(gfloat.decode_block(info, stored)), expected)
    np.testing.assert_array_equal(fmt.decode(Scaled(codes, scales)), rounded)


@pytest.mark.parametrize(
    ("rounding", "mode", "dtype"),
    [("toward-zero", gfloat.RoundMode.TowardZero, "f4"), ("ties-away", gfloat.RoundMode.TiesToAway, "f8")],
)
@pytest.mark.parametrize("name", MX)
def test_mx_agrees_with_gfloat_in_other_modes(name, rounding, mode, dtype):
    fmt, x = replace(parse_format(name), rounding=rounding), rows_of_every_size(dtype, 32)
    expected = [
        gfloat.quantize_block(MX[name], row.astype(float), gfloat.compute_scale_amax, mode) for row in x
    ]
    np.testing.assert_array_equal(fmt.round(x), expected)
    np.testing.assert_array_equal(fmt.decode(fmt.encode(x)), expected)


def test_the_ocp_scale_clamps_the_largest_value():
    x = np.float32([957, 1, 1e-6])
    assert MXFP8.round(x).tolist() == [896, 1, 0]
    assert MXFP8.damage(x) == (1, 1)


def test_the_scale_is_right_just_below_a_power_of_two():
    assert MXFP8.round(np.nextafter(np.float32(1024), np.float32(0))) == 896


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("fmt", "top", "size"), [(INT8, 127, 83), (INT4, 7, 64)], ids=str)
def test_integers_follow_the_largest_magnitude(fmt, top, size, dtype):
    x = rows_of_every_size(dtype)[6:]
    rounded, scaled = fmt.round(x), fmt.encode(x)
    for start in range(0, x.shape[1], size):
        block = x[:, start : start + size]
        scale = (np.abs(block).max(axis=1, keepdims=True) / top).astype(np.float32)
        np.testing.assert_array_equal(scaled.codes[:, start : start + size], np.rint(block / scale))
        np.testing.assert_array_equal(rounded[:, start : start + size], np.rint(block / scale) * scale)
    np.testing.assert_array_equal(fmt.decode(scaled), rounded.astype(np.float32))


def test_integers_survive_the_ends_of_float32():
    x = np.float32([[0, 0], [np.finfo("f4").max, 1], [1e-45, 0]])
    np.testing.assert_allclose(INT8.round(x), [[0, 0], [x[1, 0], 0], [0, 0]], rtol=1e-6)
    assert INT8.damage(x) == (0, 2)
    assert INT8.damage([1e300, 0.0]) == (1, 0)


@pytest.mark.parametrize("fmt", [MXFP8, INT8, INT4], ids=str)
def test_each_row_is_rounded_as_if_alone(fmt):
    x = np.random.default_rng(0).normal(size=(2, 33)).astype(np.float32) * np.float32([[1e20], [1e-20]])
    np.testing.assert_array_equal(fmt.round(x), [fmt.round(row) for row in x])
    assert np.abs(fmt.round(x)[1]).max() > 0


@pytest.mark.parametrize("poison", [np.inf, np.nan])
@pytest.mark.parametrize("fmt", [MXFP8, INT8], ids=str)
def test_a_value_that_is_not_finite_spoils_only_its_block(fmt, poison):
    x = np.float32([[1, poison, 2], [0, 0, 0]])
    np.testing.assert_array_equal(fmt.round(x), [[np.nan] * 3, [0] * 3])
    np.testing.assert_array_equal(fmt.decode(fmt.encode(x)), fmt.round(x))
    assert fmt.damage(x) == (2, 0)


@pytest.mark.parametrize(
    ("name", "shape", "size"),
    [
        ("mxfp8", (2, 33), 66 + 4),
        ("mxfp6", (32,), MX["mxfp6"].block_size_bytes),
        ("mxfp4", (3, 5, 64), 30 * MX["mxfp4"].block_size_bytes),
        ("int8", (10, 100), 1000 + 40),
        ("int4", (10, 100), 500 + 80),
        ("int8", (), 5),
        ("int8", (3, 0), 0),
        ("e2m1", (3,), 2),
        ("gf16", (10, 100), 2000),
    ],
)
def test_sizes_include_the_scales(name, shape, size):
    assert parse_format(name).nbytes(shape) == size


def test_scales_that_do_not_match_are_refused():
    codes, scales = MXFP8.encode(np.ones((2, 64), np.float32))
    with pytest.raises(ValueError, match=r"shape \(2, 2\)"):
        MXFP8.decode(Scaled(codes, scales[:1]))


@pytest.mark.parametrize("name", MX)
def test_every_code_under_every_scale_decodes_as_in_gfloat(name):
    fmt, info = parse_format(name), MX[name]
    codes = np.tile(np.arange(2**fmt.bits, dtype=np.uint8), (256, 1))
    scales = np.tile(np.arange(256, dtype=np.uint8)[:, None], (1, -(-codes.shape[1] // 32)))
    factors = np.array([[gfloat.decode_float(info.stype, scale).fval] for scale in range(256)])
    with np.errstate(over="ignore"):
        expected = (gfloat.decode_ndarray(info.etype, codes) * factors).astype(np.float32)
    np.testing.assert_array_equal(fmt.decode(Scaled(codes, scales)), expected)
    np.testing.assert_array_equal(fmt.decode(Scaled(*map(np.asfortranarray, (codes, scales)))), expected)

"""Whatever holds the values, the result is that of a plain contiguous array."""

import pickle
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
import torch

from harness.reference.formats import BF16, E2M1, E4M3, FP16, GF16, INT8, MXFP8, parse_format

VALUES = np.random.default_rng(0).standard_normal((6, 50, 301), dtype=np.float32)
KINDS = [GF16, parse_format("gf16:stochastic=3"), MXFP8, INT8]


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


VIEWS = {
    "transposed": lambda x: x.T,
    "permuted": lambda x: x.transpose(1, 0, 2),
    "sliced": lambda x: x[1:, :, 3::2],
    "reversed": lambda x: x[::-1, :, ::-1],
    "one long row": lambda x: x.ravel()[::2],
    "broadcast": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "read-only": lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
    "unaligned": unaligned,
    "big-endian": lambda x: x.astype(">f4"),
    "0-d": lambda x: x[0, 0, 0, ...],
    "no rows": lambda x: x[:0],
    "no columns": lambda x: x[..., :0],
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("fmt", KINDS, ids=str)
def test_any_layout_gives_what_its_contiguous_copy_does(fmt, view):
    x = VIEWS[view](VALUES)
    expected = fmt.round(np.array(x, np.float32, order="C"))
    np.testing.assert_array_equal(fmt.round(x), expected.astype(x.dtype), strict=True)
    np.testing.assert_array_equal(fmt.decode(fmt.encode(x)), expected, strict=True)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_tensors_round_as_torch_casts_them(dtype):
    whole = torch.from_numpy(VALUES).to(dtype)
    for x in (whole, whole.mT, whole[::2, 1:, ::3], whole[0, 0, 0], whole[:0]):
        cast = x.to(torch.float8_e4m3fn)
        torch.testing.assert_close(E4M3.round(x), cast.to(dtype), rtol=0, atol=0)
        assert torch.equal(E4M3.encode(x), cast.view(torch.uint8))
        assert torch.equal(E4M3.decode(cast.view(torch.uint8)), cast.float())


def test_the_result_has_the_type_of_the_input():
    for given in (0.1, np.float32(0.1), np.float64(0.1)):
        assert type(FP16.round(given)) is type(given)
        assert FP16.round(given) == float(np.float16(0.1))
    assert type(GF16.encode(1.0)) is int
    np.testing.assert_array_equal(BF16.round([257, 3]), np.float64([256, 3]), strict=True)
    assert E2M1.round(np.array([0.7], ml_dtypes.bfloat16)).dtype == ml_dtypes.bfloat16


@pytest.mark.parametrize(
    "x", [1j, "1.0", [None], torch.ones(1, device="meta"), torch.eye(2).to_sparse()], ids=type
)
def test_what_is_not_real_numbers_is_refused(x):
    for action in (GF16.round, GF16.encode, MXFP8.round, INT8.damage):
        with pytest.raises(ValueError, match="expected"):
            action(x)


def test_out_receives_the_codes():
    x, expected = VALUES[0], VALUES[0].astype(np.float16).view(np.uint16)
    outs = [
        np.empty(x.shape, "u2"),
        np.empty((301, 100), "u2").T[::2],
        torch.empty(x.shape, dtype=torch.int16),
    ]
    for out in outs:
        assert FP16.encode(x, out=out) is out
        np.testing.assert_array_equal(np.asarray(out).view(np.uint16), expected)


def test_out_may_overlap_the_input():
    x = VALUES.flatten()
    out = x.view(np.uint16)[x.size :]
    np.testing.assert_array_equal(GF16.encode(x, out=out), GF16.encode(VALUES.ravel()))


@pytest.mark.parametrize(
    "out", [np.empty(3, "u2"), np.empty(4, "u1"), np.empty(4, "f2"), np.frombuffer(bytes(8), "u2"), [0] * 4]
)
def test_an_unsuitable_out_is_refused(out):
    with pytest.raises(ValueError, match="out "):
        GF16.encode(np.ones(4), out=out)


@pytest.mark.parametrize(
    ("fmt", "codes"), [(E2M1, np.uint8([16])), (GF16, [65536]), (GF16, [-1]), (GF16, [1.0])]
)
def test_what_is_not_a_code_is_refused(fmt, codes):
    with pytest.raises(ValueError, match="codes"):
        fmt.decode(codes)


@pytest.mark.parametrize("fmt", KINDS, ids=str)
def test_the_gradient_passes_straight_through(fmt):
    weights = torch.nn.Parameter(torch.from_numpy(VALUES[0]).clone())
    rounded = fmt.round(weights)
    np.testing.assert_array_equal(rounded.detach(), fmt.round(VALUES[0]))
    rounded.square().sum().backward()
    assert torch.equal(weights.grad, 2 * rounded.detach())


@pytest.mark.parametrize("view", [np.asarray, np.transpose, lambda x: x[:, ::2], lambda x: x.astype("f2")])
@pytest.mark.parametrize("action", [GF16.encode, GF16.round, KINDS[1].round, MXFP8.round])
def test_under_a_megabyte_is_allocated_beyond_the_output(action, view):
    x = view(np.ones((1500, 1500), np.float32))
    action(x)
    tracemalloc.start()
    try:
        result = action(x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.nbytes <= peak < result.nbytes + 1_000_000


def test_using_a_format_does_not_change_its_pickle():
    fmt = parse_format("e6m9")
    before = pickle.dumps(fmt)
    fmt.round(1.0)
    assert pickle.dumps(fmt) == before
    assert pickle.loads(before).round(0.1) == GF16.round(0.1)

import math

import pytest
import torch

from harness.reference.igla.masks import FIBONACCI_DISTANCES, rule110_distances
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.attention import attend, attend_in_torch
from harness.reference.lm.positions import rotations


def masked_dense(qkv, shape, rotary):
    """Attention from its definition, in float64, with rotation as a complex product."""
    length, half = qkv.shape[1], shape.head_width // 2
    q, k, v = (x.unflatten(2, (shape.heads, -1)).transpose(1, 2) for x in qkv.double().chunk(3, dim=2))
    time = torch.arange(length)
    if rotary:
        turn = torch.exp(1j * time[:, None] / 10_000 ** (torch.arange(half).double() / half))
        q, k = (torch.view_as_real(torch.complex(*x.chunk(2, dim=3)) * turn).flatten(3) for x in (q, k))
    gap = time[:, None] - time
    sees = gap >= 0 if shape.distances is None else torch.isin(gap, torch.tensor([0, *shape.distances]))
    weights = (q @ k.mT * shape.scale).masked_fill(~sees, -math.inf).softmax(3)
    return (weights @ v).transpose(1, 2).flatten(2).float()


def check(function, shape, length, batch=1, rotary=True, size=1.0):
    random = torch.Generator().manual_seed(length)
    qkv = (size * torch.randn(batch, length, 3 * shape.width, generator=random)).requires_grad_()
    upstream = torch.randn(batch, shape.width, length, generator=random).mT
    rotation = rotations(shape.head_width, 0, length, qkv.device) if rotary else None
    ours, expected = function(qkv, shape, rotation), masked_dense(qkv, shape, rotary)
    torch.testing.assert_close(ours, expected, atol=1e-5 * size**3, rtol=1e-5)
    gradients = [torch.autograd.grad(output, qkv, upstream)[0] for output in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=2e-5 * size**3, rtol=1e-5)


def test_fibonacci_attention_equals_masked_dense_at_every_length_to_600():
    shape = Architecture(width=18, heads=1, distances=FIBONACCI_DISTANCES, attention_scale=0.1676)
    for length in range(1, 601):
        check(attend, shape, length)


@pytest.mark.parametrize("function", [attend, attend_in_torch])
@pytest.mark.parametrize("distances", [None, FIBONACCI_DISTANCES, rule110_distances(), (), (16, 3, 3, 1000)])
@pytest.mark.parametrize(("width", "heads"), [(2, 1), (54, 3), (64, 2), (30, 3)])
def test_every_mask_and_head_shape_equals_masked_dense(function, distances, width, heads):
    shape = Architecture(width=width, heads=heads, distances=distances)
    for length in (1, 2, 7, 8, 15, 16, 17, 33, 96, 163):
        check(function, shape, length, batch=3 if length < 50 else 1, rotary=length % 3 > 0)


@pytest.mark.parametrize("distances", [None, FIBONACCI_DISTANCES])
def test_scores_in_the_hundreds_do_not_overflow(distances):
    check(attend, Architecture(width=36, heads=2, distances=distances), 40, size=10.0)


@pytest.mark.parametrize("distances", [None, FIBONACCI_DISTANCES])
def test_a_nan_shows_in_its_own_window_and_no_other(distances):
    shape = Architecture(width=32, heads=2, distances=distances)
    qkv = torch.randn(4, 21, 96)
    qkv[0, 20] = math.nan
    output = attend(qkv.requires_grad_(), shape)
    output.backward(output.detach())
    assert output[0, 20].isnan().all()
    assert output[1:].isfinite().all()
    assert qkv.grad[1:].isfinite().all()


@pytest.mark.parametrize("distances", [None, FIBONACCI_DISTANCES])
def test_the_thread_count_is_kept_and_does_not_change_the_result(distances):
    shape, qkv = Architecture(width=54, heads=3, distances=distances), torch.randn(3, 70, 162)
    before, outputs = torch.get_num_threads(), []
    try:
        for threads in (1, 2):
            torch.set_num_threads(threads)
            outputs.append(attend(qkv, shape))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert torch.equal(*outputs)


@pytest.mark.parametrize(("features", "length"), [(95, 5), (96, 4)])
def test_shapes_that_do_not_match_are_refused(features, length):
    with pytest.raises(ValueError, match="shape"):
        attend(torch.zeros(1, 5, features), Architecture(width=32), rotations(8, 0, length, "cpu"))

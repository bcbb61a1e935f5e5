"""Matrix products by the faster of torch's two CPU libraries.

torch gives float32 products to MKL, which on AMD's processors leaves AVX-512 unused. oneDNN uses it wherever
it exists.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .kernels import has_kernels

_ONEDNN = torch.backends.cpu.get_cpu_capability() == "AVX512"

# Under this many multiplications, or for a few rows, oneDNN's set-up costs more than it saves.
_WORK, _ROWS = 2**21, 32


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        out = project(x, self.weight)
        return out if self.bias is None else out + self.bias


def project(x: Tensor, weight: Tensor) -> Tensor:
    """`x @ weight.T`, with gradients."""
    if not _suits_onednn(x, weight):
        return F.linear(x, weight)
    out: Tensor = _Projection.apply(x, weight)
    return out


def product(a: Tensor, b: Tensor) -> Tensor:
    """`a @ b` for a matrix `b`, where no gradient is wanted."""
    if not _suits_onednn(a, b.T):
        return a @ b
    # oneDNN reads `b` by rows or by columns, and `a` only by rows. So the smaller is the one to copy.
    if a.ndim == 2 and not a.is_contiguous() and a.numel() > b.numel():
        return product(b.T, a.T).T
    weight = b.T if b.is_contiguous() else b.T.contiguous()
    out: Tensor = torch.ops.mkldnn._linear_pointwise(a.contiguous(), weight, None, "none", [], "")
    return out


class _Projection(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return product(x, weight.T)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        x, weight = ctx.saved_tensors
        return (
            product(gradient, weight) if ctx.needs_input_grad[0] else None,
            product(gradient.flatten(0, -2).T, x.flatten(0, -2)) if ctx.needs_input_grad[1] else None,
        )


def _suits_onednn(x: Tensor, weight: Tensor) -> bool:
    large = x.numel() * len(weight) >= _WORK and x.numel() >= _ROWS * x.shape[-1]
    return _ONEDNN and large and has_kernels(x) and has_kernels(weight)

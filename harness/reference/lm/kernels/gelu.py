"""The exact GELU, x·Φ(x), with one exponential for both the normal distribution and its density."""

import math
from typing import Any

import torch
from torch import Tensor

from . import Floats, as_matrix, serial_kernel
from .lanes import LANES, copysign, exp, load, splat, store


class FusedGelu(torch.autograd.Function):
    """Takes at least LANES values. Forward keeps the slopes, so backward is one product."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        if x.numel() < LANES:
            raise ValueError(f"the kernel needs at least {LANES} values, got {x.numel()}")
        out, slopes = x.new_empty(x.shape), x.new_empty(x.shape)
        _gelu(*(as_matrix(tensor.reshape(1, -1)) for tensor in (x, out, slopes)))
        ctx.save_for_backward(slopes)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        slopes: Tensor = ctx.saved_tensors[0]
        return gradient * slopes


@serial_kernel
def _gelu(inputs: Floats, out: Floats, slopes: Floats) -> None:
    count = inputs.shape[1]
    for start in range(0, count, LANES):
        i = min(start, count - LANES)
        x = load(inputs, 0, i)
        density = exp(splat(-0.5) * x * x) * splat(1 / math.sqrt(2 * math.pi))
        # The upper tail by Abramowitz and Stegun's 26.2.17, which is within 7.5e-8.
        t = splat(1) / (splat(1) + splat(0.2316419) * copysign(x, splat(1)))
        series = splat(1.781477937) + t * (splat(-1.821255978) + t * splat(1.330274429))
        series = splat(0.319381530) + t * (splat(-0.356563782) + t * series)
        below = splat(0.5) + copysign(splat(0.5) - density * t * series, x)
        store(out, 0, i, x * below)
        store(slopes, 0, i, below + x * density)

"""The straight-through estimator. This is the only module here that imports torch."""

from typing import Any

import torch

from .base import NumberFormat


class _StraightThrough(torch.autograd.Function):
    # x + (round(x) - x).detach() would round twice, and turn infinity into NaN.
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, fmt: NumberFormat) -> torch.Tensor:
        return fmt.round(x.detach())

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return gradient, None


def straight_through(fmt: NumberFormat, x: torch.Tensor) -> torch.Tensor:
    rounded: torch.Tensor = _StraightThrough.apply(x, fmt)
    return rounded

"""Kernels that treat each row of a matrix alone: the RMS norm and the softmax loss."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from . import Floats, as_matrix, inner, kernel, parallel_range, serial_kernel, torch_threads
from .lanes import LANES, exp, largest, load, maximum, splat, store, total


class FusedNorm(torch.autograd.Function):
    """The RMS norm, which torch on a CPU builds from a dozen passes over memory."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, gain: Tensor, epsilon: float) -> Tensor:
        ctx.save_for_backward(x, gain)
        rows, out = as_matrix(x), x.new_empty(x.shape)
        ctx.factors = np.empty(len(rows), np.float32)
        _norm(rows, as_matrix(gain)[0], epsilon, as_matrix(out), ctx.factors)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        x, gain = ctx.saved_tensors
        x_gradient, gain_gradient = x.new_empty(x.shape), gain.new_zeros(gain.shape)
        _norm_backward(
            as_matrix(x),
            as_matrix(gain)[0],
            ctx.factors,
            as_matrix(gradient),
            as_matrix(x_gradient),
            gain_gradient.numpy(),
        )
        return x_gradient, gain_gradient, None


@serial_kernel
def _norm(x: Floats, gain: Floats, epsilon: float, out: Floats, factors: Floats) -> None:
    rows, width = x.shape
    for row in range(rows):
        squares = np.float32(0)
        for i in range(width):
            squares += x[row, i] * x[row, i]
        factors[row] = factor = np.float32(1 / math.sqrt(squares / width + epsilon))
        for i in range(width):
            out[row, i] = x[row, i] * factor * gain[i]


@serial_kernel
def _norm_backward(
    x: Floats, gain: Floats, factors: Floats, gradient: Floats, x_gradient: Floats, gain_gradient: Floats
) -> None:
    rows, width = x.shape
    for row in range(rows):
        factor, along = factors[row], np.float32(0)
        for i in range(width):
            term = gradient[row, i] * x[row, i] * factor
            gain_gradient[i] += term
            along += term * gain[i]
        along *= factor / np.float32(width)
        for i in range(width):
            x_gradient[row, i] = (gradient[row, i] * gain[i] - x[row, i] * along) * factor


def softmax_errors(padded: Tensor, vocabulary: int, targets: Tensor) -> Tensor:
    """Overwrite each row of logits with its probabilities, less one at the target, and return the losses.

    The rows run on past `vocabulary` to a multiple of LANES.
    """
    losses = padded.new_empty(len(padded))
    with torch_threads():
        _all_errors(padded.numpy(), vocabulary, targets.long().contiguous().numpy(), losses.numpy())
    return losses


@kernel
def _all_errors(logits: Floats, vocabulary: int, targets: NDArray[np.int64], losses: Floats) -> None:
    for row in parallel_range(len(logits)):
        losses[row] = _errors(logits, row, vocabulary, targets[row])


@inner
def _errors(logits: Floats, row: int, vocabulary: int, target: int) -> float:
    columns, chosen = logits.shape[1], logits[row, target]
    for i in range(vocabulary, columns):
        logits[row, i] = -np.inf
    peaks, masses = splat(chosen), splat(0)
    for i in range(0, columns, LANES):
        peaks = maximum(peaks, load(logits, row, i))
    peak = largest(peaks)
    for i in range(0, columns, LANES):
        weights = exp(load(logits, row, i) - splat(peak))
        store(logits, row, i, weights)
        masses += weights
    mass = total(masses)
    for i in range(0, columns, LANES):
        store(logits, row, i, load(logits, row, i) * splat(1 / mass))
    logits[row, target] -= 1
    return float(math.log(mass) + peak - chosen)

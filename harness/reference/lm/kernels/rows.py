"""Kernels that treat each row of a matrix alone: the RMS norm and the two halves of a softmax."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import Floats, as_matrix, has_kernels, inner, kernel, parallel_range, serial_kernel, torch_threads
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


def log_masses(logits: Tensor) -> Tensor:
    """The logarithm of the sum of each row's exponentials."""
    if not has_kernels(logits):
        return logits.logsumexp(1)
    out = logits.new_empty(len(logits))
    with torch_threads():
        _all_log_masses(as_matrix(logits), out.numpy())
    return out


def to_probabilities(logits: Tensor, log_mass: Tensor) -> None:
    """Overwrite each row of contiguous logits with exp(logit - log_mass)."""
    if not has_kernels(logits):
        logits.sub_(log_mass[:, None]).exp_()
        return
    with torch_threads():
        _all_probabilities(logits.numpy(), log_mass.numpy())


@kernel
def _all_log_masses(logits: Floats, out: Floats) -> None:
    for row in parallel_range(len(logits)):
        out[row] = _log_mass(logits, row)


@inner
def _log_mass(logits: Floats, row: int) -> float:
    columns = logits.shape[1]
    whole, peaks, masses = columns - columns % LANES, splat(logits[row, 0]), splat(0)
    for i in range(0, whole, LANES):
        peaks = maximum(peaks, load(logits, row, i))
    peak = largest(peaks)
    for i in range(whole, columns):
        peak = max(peak, logits[row, i])
    for i in range(0, whole, LANES):
        masses += exp(load(logits, row, i) - splat(peak))
    mass = total(masses)
    for i in range(whole, columns):
        mass += math.exp(logits[row, i] - peak)
    return float(math.log(mass) + peak)


@kernel
def _all_probabilities(logits: Floats, log_mass: Floats) -> None:
    for row in parallel_range(len(logits)):
        _probabilities(logits, row, log_mass[row])


@inner
def _probabilities(logits: Floats, row: int, log_mass: float) -> None:
    columns = logits.shape[1]
    whole = columns - columns % LANES
    for i in range(0, whole, LANES):
        store(logits, row, i, exp(load(logits, row, i) - splat(log_mass)))
    for i in range(whole, columns):
        logits[row, i] = math.exp(logits[row, i] - log_mass)

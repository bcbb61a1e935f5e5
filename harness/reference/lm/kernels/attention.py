"""Attention on the CPU as a torch operation: each head is copied into scratch, time-major, and run there."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..architecture import Architecture
from . import Floats, as_matrix, inner, kernel, parallel_range, torch_threads
from .heads import DK, DQ, OUT, K, Q, dense_backward, dense_forward, sparse_backward, sparse_forward
from .lanes import LANES
from .tiles import ROWS, Distances, rotate, transpose


class FusedAttention(torch.autograd.Function):
    """Rotation and attention in one pass, which keeps only its input for the backward pass."""

    @staticmethod
    def forward(ctx: Any, qkv: Tensor, architecture: Architecture, rotation: Tensor | None) -> Tensor:
        # The kernels check no bounds.
        if qkv.shape[2:] != (3 * architecture.width,):
            raise ValueError(
                f"qkv must have shape (batch, length, {3 * architecture.width}), got {tuple(qkv.shape)}"
            )
        if rotation is not None and rotation.shape != (2, architecture.head_width // 2, qkv.shape[1]):
            raise ValueError(
                f"a rotation of shape {tuple(rotation.shape)} is for another length or head width"
            )
        ctx.save_for_backward(qkv, rotation)
        ctx.architecture = architecture
        out = qkv.new_empty(*qkv.shape[:2], architecture.width)
        _run(qkv, out, None, architecture, rotation)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        qkv, rotation = ctx.saved_tensors
        qkv_gradient = qkv.new_empty(qkv.shape)
        _run(qkv, gradient, qkv_gradient, ctx.architecture, rotation)
        return qkv_gradient, None, None


def _run(
    qkv: Tensor, out: Tensor, qkv_gradient: Tensor | None, architecture: Architecture, rotation: Tensor | None
) -> None:
    """Forward fills `out`. Backward reads the output's gradient from it, and fills `qkv_gradient`."""
    length, width = qkv.shape[1], architecture.head_width
    distances = np.array([d for d in architecture.visible or () if d < length], np.int64)
    margin, padded = _round_up(int(distances.max(initial=1)), LANES), _round_up(length, LANES)
    # An odd number of cache lines a row keeps the rows of a column from sharing a cache set.
    columns = (2 * margin + padded) | LANES
    barrier = np.zeros((1, columns), np.float32)
    barrier[0, :margin] = -np.inf
    turns = _zeros(width, padded)
    if rotation is None:
        turns[: width // 2] = 1
    else:
        turns[:, :length] = as_matrix(rotation)
    with torch_threads() as workers:
        _all_heads(
            as_matrix(qkv),
            as_matrix(out),
            _zeros(0, 0) if qkv_gradient is None else as_matrix(qkv_gradient),
            _zeros(workers, 4 if qkv_gradient is None else 7, _round_up(width, ROWS), columns),
            _zeros(workers, 2, len(distances) or padded + ROWS, LANES),
            _zeros(workers, 2, len(distances) or LANES, columns),
            barrier,
            turns,
            distances,
            -distances,
            architecture.scale,
            length,
            margin,
        )


@kernel
def _all_heads(
    qkv: Floats,
    out: Floats,
    qkv_gradient: Floats,
    x: Floats,
    tile: Floats,
    by_key: Floats,
    barrier: Floats,
    turns: Floats,
    distances: Distances,
    ahead: Distances,
    scale: float,
    length: int,
    margin: int,
) -> None:
    heads, workers = out.shape[1] // len(turns), len(x)
    jobs = len(out) // length * heads
    for thread in parallel_range(workers):
        worker = np.int64(thread)
        for job in range(jobs * worker // workers, jobs * (worker + 1) // workers):
            rows = slice(job // heads * length, (job // heads + 1) * length)
            _one_head(
                qkv[rows],
                out[rows],
                qkv_gradient[rows],
                x[worker],
                tile[worker],
                by_key[worker],
                barrier,
                turns,
                distances,
                ahead,
                scale,
                job % heads,
                margin,
            )


@inner
def _one_head(
    qkv: Floats,
    out: Floats,
    qkv_gradient: Floats,
    x: Floats,
    tile: Floats,
    by_key: Floats,
    barrier: Floats,
    turns: Floats,
    distances: Distances,
    ahead: Distances,
    scale: float,
    head: int,
    margin: int,
) -> None:
    width, end = len(turns), margin + len(out)
    first, inside = head * width, x[:, :width, margin:end]
    for part in range(3):
        transpose(inside[Q + part], qkv[:, part * out.shape[1] + first :][:, :width])
    rotate(inside[Q], turns, 1.0, scale)
    rotate(inside[K], turns, 1.0, 1.0)
    if not len(qkv_gradient):
        if len(distances):
            sparse_forward(x, tile, barrier, distances, width, margin, end)
        else:
            dense_forward(x, tile, barrier, width, margin, end)
        transpose(out[:, first:], inside[OUT])
        return
    transpose(inside[OUT], out[:, first : first + width])
    if len(distances):
        sparse_backward(x, tile, by_key, barrier, distances, ahead, width, margin, end)
    else:
        dense_backward(x, tile, by_key, barrier, width, margin, end)
    rotate(inside[DQ], turns, -1.0, scale)
    rotate(inside[DK], turns, -1.0, 1.0)
    for part in range(3):
        transpose(qkv_gradient[:, part * out.shape[1] + first :], inside[DQ + part])


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _zeros(*shape: int) -> Floats:
    # Unlike numpy's, torch's memory starts on a cache line.
    return torch.zeros(shape, dtype=torch.float32).numpy()

"""The steps of attention for one tile of LANES consecutive queries, with time as the vector axis.

Matrices are (feature, time), so a head of any width fills the lanes, and looking back a fixed distance is
a load at an offset. A tile's scores are (key, LANES).
"""

import numpy as np
from numpy.typing import NDArray

from . import Floats, inner
from .lanes import BLOCK, LANES, exp, load, load_splat, maximum, splat, store, transpose_block

ROWS = 6  # of the block of sums that `product` holds: twelve of AVX2's sixteen registers

Distances = NDArray[np.int64]


@inner
def transpose(target: Floats, source: Floats) -> None:
    """Copy `source.T` to the top left of `target`."""
    rows, columns = source.shape
    if rows < BLOCK or columns < BLOCK:
        for row in range(rows):
            for column in range(columns):
                target[column, row] = source[row, column]
        return
    for row in range(0, rows, BLOCK):
        for column in range(0, columns, BLOCK):
            # A last, partial block moves back to overlap the one before it.
            transpose_block(source, target, min(row, rows - BLOCK), min(column, columns - BLOCK))


@inner
def product(out: Floats, a: Floats, b: Floats, add: bool) -> None:
    """Set `out` to `a @ b`, or add that to it. Rows are rounded up to ROWS, and columns to LANES."""
    for i in range(0, a.shape[0], ROWS):
        for j in range(0, b.shape[1], LANES):
            s0 = s1 = s2 = s3 = s4 = s5 = splat(0)
            if add:
                s0, s1, s2 = load(out, i, j), load(out, i + 1, j), load(out, i + 2, j)
                s3, s4, s5 = load(out, i + 3, j), load(out, i + 4, j), load(out, i + 5, j)
            for k in range(a.shape[1]):
                line = load(b, k, j)
                s0 += load_splat(a, i, k) * line
                s1 += load_splat(a, i + 1, k) * line
                s2 += load_splat(a, i + 2, k) * line
                s3 += load_splat(a, i + 3, k) * line
                s4 += load_splat(a, i + 4, k) * line
                s5 += load_splat(a, i + 5, k) * line
            store(out, i, j, s0)
            store(out, i + 1, j, s1)
            store(out, i + 2, j, s2)
            store(out, i + 3, j, s3)
            store(out, i + 4, j, s4)
            store(out, i + 5, j, s5)


@inner
def dots(out: Floats, x: Floats, y: Floats, t: int, distances: Distances) -> None:
    """out[j] = Σ x[feature, t] · y[feature, t - distances[j]], over an even number of features."""
    for j in range(len(distances)):
        back, even, odd = t - distances[j], splat(0), splat(0)
        for feature in range(0, len(x), 2):
            even += load(x, feature, t) * load(y, feature, back)
            odd += load(x, feature + 1, t) * load(y, feature + 1, back)
        store(out, j, 0, even + odd)


@inner
def mix(out: Floats, weights: Floats, y: Floats, t: int, distances: Distances) -> None:
    """out[feature, t] = Σ weights[j] · y[feature, t - distances[j]], for an even number of features."""
    for feature in range(0, len(y), 2):
        even = odd = splat(0)
        for j in range(len(distances)):
            back, weight = t - distances[j], load(weights, j, 0)
            even += weight * load(y, feature, back)
            odd += weight * load(y, feature + 1, back)
        store(out, feature, t, even)
        store(out, feature + 1, t, odd)


@inner
def softmax(scores: Floats) -> None:
    """Turn scores into weights, in place."""
    peak, mass = load(scores, 0, 0), splat(0)
    for j in range(len(scores)):
        peak = maximum(peak, load(scores, j, 0))
    for j in range(len(scores)):
        weight = exp(load(scores, j, 0) - peak)
        store(scores, j, 0, weight)
        mass += weight
    share = splat(1) / mass
    for j in range(len(scores)):
        store(scores, j, 0, load(scores, j, 0) * share)


@inner
def softmax_backward(gradient: Floats, weights: Floats) -> None:
    """Turn the gradient of the weights into that of the scores, in place."""
    mean = splat(0)
    for j in range(len(weights)):
        mean += load(weights, j, 0) * load(gradient, j, 0)
    for j in range(len(weights)):
        store(gradient, j, 0, load(weights, j, 0) * (load(gradient, j, 0) - mean))


@inner
def rotate(x: Floats, rotation: Floats, sign: float, scale: float) -> None:
    """Scale x and turn it by the cosines and sines stacked in `rotation`; a sign of -1 turns it back."""
    half = len(x) // 2
    for i in range(half):
        for t in range(0, rotation.shape[1], LANES):
            cos = load(rotation, i, t) * splat(scale)
            sin = load(rotation, half + i, t) * splat(scale * sign)
            first, second = load(x, i, t), load(x, half + i, t)
            store(x, i, t, first * cos - second * sin)
            store(x, half + i, t, second * cos + first * sin)

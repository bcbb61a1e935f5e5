"""IGLA's attention masks. A mask is the set of distances at which a token looks back."""

import numpy as np
from numpy.typing import NDArray

from harness.reference.golden import fibonacci

FIBONACCI_DISTANCES = tuple(fibonacci(n) for n in range(2, 13))


def mask(distances: tuple[int, ...], length: int) -> NDArray[np.bool_]:
    """A (length, length) matrix that is true where the row's token sees the column's."""
    positions = np.arange(length)
    return np.isin(positions[:, None] - positions, distances)


def rule110(generations: int) -> NDArray[np.bool_]:
    """Generations 0 to `generations` of Rule 110, grown from one cell, as the rows of a square.

    The pattern spreads only to the left, so column d is the cell at distance d left of the first one.
    """
    if generations < 0:
        raise ValueError(f"generations cannot be negative, got {generations}")
    rows = np.zeros((generations + 1, generations + 3), np.int64)  # with a dead cell at each end
    rows[0, 1] = 1
    for generation in range(generations):
        row = rows[generation]
        rows[generation + 1, 1:-1] = 110 >> (4 * row[2:] + 2 * row[1:-1] + row[:-2]) & 1
    return rows[:, 1:-1].astype(np.bool_)


def rule110_distances(generation: int = FIBONACCI_DISTANCES[-1]) -> tuple[int, ...]:
    """The live cells of one generation, as a mask. The default reaches as far as the Fibonacci mask."""
    return tuple(distance for distance, alive in enumerate(rule110(generation)[-1]) if alive and distance)

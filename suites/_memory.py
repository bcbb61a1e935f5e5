"""Matrices far larger than the cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import require
from harness.reference.substrate.processor import last_level_cache

COLUMNS = 4_096
_BLOCK = 250  # distinct rows, since drawing them all would take longer than the timing


def repeated(block: NDArray[Any]) -> NDArray[Any]:
    """These rows over and over, to the bytes of Llama's head or eight times the cache, whichever is more."""
    size = max(2 * 32_000 * COLUMNS, 8 * (last_level_cache() or 0))
    return np.tile(block, (-(-size // block.nbytes), 1))


def normal(rows: int = _BLOCK) -> NDArray[np.float32]:
    return np.random.default_rng(rows).standard_normal((rows, COLUMNS), dtype=np.float32)


def require_product(
    found: NDArray[np.float32], block: NDArray[np.float32], vector: NDArray[np.float32]
) -> None:
    expected = np.einsum("ij,j->i", block, vector, dtype=np.float64)
    require(np.allclose(found.reshape(-1, len(block)), expected, atol=0.01), "a timed product is wrong")

"""Kernels that read a matrix from memory with much, little or no arithmetic, to show which sets the time."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_rows_in_parallel: Any = numba.prange


def read_all(matrix: NDArray[Any]) -> int:
    """The exclusive or of a contiguous matrix's 32-bit words, which needs every byte and no arithmetic."""
    words = matrix.view(np.uint32)
    return int(np.bitwise_xor.reduce(partial_product(words.view(np.float32), np.empty(0, np.float32))[1]))


def partial_product(matrix: Floats, vector: Floats) -> tuple[Floats, NDArray[np.uint32]]:
    """Multiply each row's first `len(vector)` values, and read the others into a checksum for that row."""
    if matrix.ndim != 2 or not matrix.flags.c_contiguous or len(vector) > matrix.shape[1]:
        raise ValueError("expected a contiguous matrix, and a vector no longer than its rows")
    sums, checks = np.empty(len(matrix), np.float32), np.empty(len(matrix), np.uint32)
    _partial_product(matrix, matrix.view(np.uint32), vector, sums, checks)
    return sums, checks


@numba.njit(cache=True, parallel=True, fastmath={"reassoc", "contract"})
def _partial_product(
    matrix: Floats, words: NDArray[np.uint32], vector: Floats, sums: Floats, checks: NDArray[np.uint32]
) -> None:
    for row in _rows_in_parallel(len(matrix)):
        values, rest = matrix[row], words[row, len(vector) :]
        total, check = np.float32(0), np.uint32(0)
        for i in range(len(vector)):
            total += values[i] * vector[i]
        for i in range(len(rest)):
            check = np.uint32(check ^ rest[i])
        sums[row], checks[row] = total, check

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
    """Four rows share each value of the vector, as in BLAS. One row at a time cannot keep up with memory."""
    last = len(matrix) - 1
    for group in _rows_in_parallel((len(matrix) + 3) // 4):
        first: Any = 4 * np.intp(group)
        rows = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b, c, d = matrix[rows[0]], matrix[rows[1]], matrix[rows[2]], matrix[rows[3]]
        of_a = of_b = of_c = of_d = np.float32(0)
        for i in range(len(vector)):
            of_a += a[i] * vector[i]
            of_b += b[i] * vector[i]
            of_c += c[i] * vector[i]
            of_d += d[i] * vector[i]
        sums[rows[0]], sums[rows[1]], sums[rows[2]], sums[rows[3]] = of_a, of_b, of_c, of_d
        # The rest is read in the same order, so that only the arithmetic differs.
        p, q = words[rows[0], len(vector) :], words[rows[1], len(vector) :]
        r, s = words[rows[2], len(vector) :], words[rows[3], len(vector) :]
        of_p = of_q = of_r = of_s = np.uint32(0)
        for i in range(len(p)):
            of_p, of_q = np.uint32(of_p ^ p[i]), np.uint32(of_q ^ q[i])
            of_r, of_s = np.uint32(of_r ^ r[i]), np.uint32(of_s ^ s[i])
        checks[rows[0]], checks[rows[1]], checks[rows[2]], checks[rows[3]] = of_p, of_q, of_r, of_s

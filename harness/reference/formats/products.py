"""A matrix-vector product that reads the matrix as codes, and so moves half the bytes of float32."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numba import from_dtype, types

from .arrays import FLOAT32, Array, is_tensor, like, slabs, to_numpy, work_type
from .floats import GF16, Format
from .grid import Grid
from .kernels import AHEAD, Kernel, Task, compile_cached, kernel, write_loop
from .lanes import Lanes, Run, Variable, runs, steps, when, where

ROWS = 4  # rows that share each load of the vector
NO_PLAN = np.empty(0, np.int64)  # a product has its format compiled in


def _exact_rows(fmt: Format, task: Task, start: Lanes, stop: Lanes) -> None:
    style, plan = fmt.decoding_plan
    grid = Grid(style, [start.like(int(constant)) for constant in plan], start)
    for row in steps(start, stop):
        total = Variable(start.like(0).resize(32).real.spread(8))
        tail = Variable(total.get().pick([0]))
        for run in runs(start.like(0), task.columns, (8, 1)):
            weights = grid.decode(task.source[Run(row * task.columns + run.start, run.count)]).resize(32)
            partial_sum = total if run.count > 1 else tail
            partial_sum.set(weights.call("fmuladd", task.side[run], partial_sum.get()))
        task.target[Run(row)] = total.get().fold(Lanes.__add__) + tail.get()


def _shifted_rows(fmt: Format, task: Task, first: Lanes) -> Lanes:
    """Multiply ROWS rows of at least 16 columns, and say whether the results can be trusted.

    Shifted into a float32, a finite code is its value times a fixed power of two, subnormals included, and
    the vector is scaled to make up for it. Infinity and NaN come out as large numbers, so are watched for.
    """
    gap = 8 - fmt.exponent_bits
    keep = 1 << 31 | 0x7FFF << 16 - gap
    totals = [Variable(first.like(0).resize(32).real.spread(8)) for _ in range(ROWS)]
    largest = Variable(first.like(0).resize(16).spread(16))

    def add(column: Lanes, vector: Lanes) -> None:
        vector = vector * 2.0 ** (127 - fmt.bias)
        for row, total in enumerate(totals):
            position = (first + row) * task.columns + column
            codes = task.source[Run(position, 16)]
            if gap:
                largest.set(largest.get().max(codes & 0x7FFF))
            # Two codes to a 32-bit lane need no unpacking. numba runs only on little-endian CPUs.
            pairs = codes.regroup(32)
            for parity, high in enumerate((pairs << 16, pairs)):
                weights = (high.shift_right_signed(gap) & keep).real
                total.set(weights.call("fmuladd", vector.pick(list(range(parity, 16, 2))), total.get()))

    whole = task.columns & -16
    for column in steps(first.like(0), whole, 16):
        # The rows after these are fetched in order, at the pace at which these are read.
        for line in (0, 32):
            task.source.prefetch((first + ROWS) * task.columns + column * ROWS + (AHEAD + line))
        add(column, task.side[Run(column, 16)])
    with when(task.columns > whole):
        # The last 16 columns, with those that are already counted given no weight.
        last = Run(task.columns - 16, 16)
        add(last.start, where(last.offsets() >= (whole - last.start).resize(32), task.side[last], 0.0))

    a, b, c, d = (total.get().fold(Lanes.__add__, 4) for total in totals)
    sums = a.join(b).join(c.join(d))
    while sums.count > ROWS:
        sums = sums.pick(list(range(0, sums.count, 2))) + sums.pick(list(range(1, sums.count, 2)))
    task.target[Run(first, ROWS)] = sums
    special = (largest.get() > fmt.largest_code).regroup(16).equals(0)
    return special & ((sums.bits & 0x7FFFFFFF) >= 0x7F800000).regroup(ROWS).equals(0)


def _product(fmt: Format, task: Task) -> None:
    """`task.origin` is the number of rows."""
    # The two paths add in different orders, so threads part only between groups of rows.
    start, stop = task.start & -ROWS, where(task.stop < task.origin, task.stop & -ROWS, task.stop)
    rest = start
    if fmt.bits == 16 and fmt.exponent_bits <= 8 and fmt.subnormals:
        rest = where(task.columns < 16, start, stop & -ROWS)
        for first in steps(start, rest, ROWS):
            with when(_shifted_rows(fmt, task, first) ^ 1):
                _exact_rows(fmt, task, first, first + ROWS)
    _exact_rows(fmt, task, rest, stop)


@cache
def _kernel(fmt: Format) -> Kernel:
    layout = replace(fmt, rounding="nearest", seed=0, saturate=False, label="")
    return kernel(_product, (layout,), (fmt.code_type, FLOAT32, FLOAT32))


def matvec(codes: Any, vector: Any, fmt: Format = GF16, out: Any = None) -> Any:
    """`fmt.decode(codes) @ vector` in float32, without ever holding the decoded matrix."""
    matrix, given = fmt.checked_codes(codes), to_numpy(vector)
    if matrix.ndim != 2 or given.shape != matrix.shape[1:]:
        raise ValueError(f"cannot multiply codes of shape {matrix.shape} by a vector of shape {given.shape}")
    if given.dtype != FLOAT32 or not given.flags.carray:
        given = np.require(given.astype(work_type(given.dtype)), FLOAT32, ("C", "A"))
    rows, columns = matrix.shape
    result = np.empty(rows, FLOAT32) if out is None else _destination(out, rows, given)
    multiply = _kernel(fmt)
    if matrix.dtype == fmt.code_type and matrix.flags.c_contiguous:
        multiply(matrix.ravel(), result, given, NO_PLAN, rows, columns, rows)
    else:
        for index in slabs(matrix.shape, unit=columns):
            piece = np.ascontiguousarray(matrix[index], fmt.code_type)
            sums = result[index[0], None] if isinstance(index[0], int) else result[index[0]]
            multiply(piece.ravel(), sums, given, NO_PLAN, sums.size, columns, sums.size)
    return like(result, vector) if out is None else out


def _destination(out: Any, rows: int, vector: Array) -> Array:
    if isinstance(out, np.ndarray) or (is_tensor(out) and out.is_cpu and out.element_size() == 4):
        result = to_numpy(out)
        fits = result.shape == (rows,) and result.dtype == FLOAT32 and result.flags.carray
        if fits and not np.may_share_memory(result, vector):
            return result
    raise ValueError(
        f"out must be {rows} contiguous, writable float32 values on the CPU, apart from the vector"
    )


@cache
def matvec_kernel(fmt: Format = GF16) -> Any:
    """The product for other numba kernels to call, on one thread: `multiply(codes, vector, out)`.

    The arrays are C-contiguous. To share the work, give each thread its own rows of `codes` and `out`.
    """
    name = _kernel(fmt).name

    def multiply(codes: Array, vector: Array, out: Array) -> None:
        rows, columns = codes.shape
        if len(vector) != columns or len(out) != rows:
            raise ValueError("the vector and out must match the columns and rows of the codes")
        write_loop(name, codes, out, vector, vector, rows, columns, rows * 0, rows)

    matrix = types.Array(from_dtype(fmt.code_type), 2, "C", readonly=True)
    vector = types.Array(types.float32, 1, "C", readonly=True)
    return compile_cached(multiply, f"{name}_inner", (matrix, vector, types.float32[::1]))

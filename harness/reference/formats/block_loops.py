"""The kernels of the block formats: find each block's largest magnitude, scale by it, and round."""

import math
from collections.abc import Iterator

import numpy as np

from .arrays import FLOAT32
from .grid import Grid, Style, damage_flags, is_finite, read_plan, with_sign
from .kernels import AHEAD, Task
from .lanes import Lanes, Run, Variable, runs, steps, when, where


def _runs(start: Lanes, stop: Lanes, block: int | None) -> Iterator[Run]:
    """Cover a block. A whole one has loops of a known length, which the compiler unrolls."""
    if block is None:
        yield from runs(start, stop, (16, 4, 1))
        return
    with when((stop - start).equals(block), likely=True):
        for run in runs(start.like(0), start.like(block)):
            yield Run(start + run.start, run.count)
    with when(stop - start < block):
        yield from runs(start, stop, (16, 4, 1))


class _Cursor:
    """Walks through a task's blocks, none of which crosses the end of a row."""

    def __init__(self, task: Task, block: int | None) -> None:
        self._columns, self._size = task.columns, task.columns.like(block or task.columns)
        per_row = (task.columns + self._size - 1) // self._size
        row = task.start // per_row
        first = row * task.columns + (task.start - row * per_row) * self._size
        self.start, self.stop, self._row_end = map(Variable, (first, first, (row + 1) * task.columns))

    def advance(self) -> tuple[Lanes, Lanes]:
        start, row_end = self.stop.get(), self._row_end.get()
        stop = (start + self._size).min(row_end)
        self.start.set(start)
        self.stop.set(stop)
        self._row_end.set(row_end + where(stop.equals(row_end), self._columns, 0))
        return start, stop


def _blocks(task: Task, grid: Grid, block: int | None) -> Iterator[tuple[Run, Lanes, Lanes, Lanes]]:
    """Loop over blocks, giving each one's number, start, stop and largest magnitude as a bit pattern.

    Each maximum is found one block early, so that the rounding never waits for it.
    """
    cursor, largest = _Cursor(task, block), Variable(grid.zero)
    for following in steps(task.start, task.stop + 1):
        current = Run(following - 1), cursor.start.get(), cursor.stop.get(), largest.get()
        with when(following < task.stop, likely=True):
            so_far = Variable(grid.zero.spread(16))
            for run in _runs(*cursor.advance(), block):
                task.source.prefetch(run.start + AHEAD)
                magnitudes = task.source[run].bits & grid.magnitude_mask
                so_far.set(so_far.get().max(magnitudes.fold(Lanes.max, 16 if run.count == 16 else 1)))
            largest.set(so_far.get().fold(Lanes.max))
        with when(following > task.start, likely=True):
            yield current


def decode(style: Style, block: int | None, task: Task) -> None:
    """Codes times their scale. Floats have scales of one byte, and integers have float32 ones."""
    grid, cursor = Grid(style, read_plan(task), task.origin), _Cursor(task, block)
    for number in steps(task.start, task.stop):
        scale = task.side[Run(number)]
        integer = scale.is_float
        if not integer:
            # E8M0 is float32's exponent field, but its code 0 is 2^-127 and its code 255 is NaN.
            power = scale.resize(32)
            scale = (power << 23 | where(power.equals(0) | power.equals(255), power.like(1 << 22), 0)).real
        for run in _runs(*cursor.advance(), block):
            codes = task.source[run]
            values = codes.resize(32, signed=True).to_float() if integer else grid.decode(codes)
            task.target[run] = values * scale


def microscaled(job: str, style: Style, block: int, task: Task) -> None:
    grid = Grid(style, read_plan(task), task.origin)
    for number, start, stop, largest in _blocks(task, grid, block):
        finite = largest < grid.infinity
        # Read from the bits: a float logarithm rounds up just below a power of two.
        power = ((largest >> grid.fraction_bits) - grid.bias - grid.plan.emax).max(-127).min(127)
        inverse = (power.like(grid.bias) - power << grid.fraction_bits).real
        scale = where(finite, inverse.like(1.0) / inverse, math.nan)
        if job == "encode":
            task.side[number] = where(finite, power + 127, 255)
        for run in _runs(start, stop, block):
            given = task.source[run]
            if job == "encode":
                task.target[run] = grid.clamp_and_encode(given * inverse, run)
                continue
            rounded = grid.clamp_and_round(given * inverse, run) * scale
            overflows = where(finite, grid.overflows(given * inverse, run), is_finite(given))
            task.target[run] = rounded if job == "round" else damage_flags(given, rounded, overflows)


def integers(job: str, style: Style, block: int | None, bits: int, task: Task) -> None:
    grid = Grid(style, read_plan(task), task.origin)
    top = 2.0 ** (bits - 1) - 1
    # Any larger scale would make the top code infinite.
    ceiling = float(np.nextafter(np.finfo(FLOAT32).max / np.float32(top), np.float32(0)))
    for number, start, stop, largest in _blocks(task, grid, block):
        finite = largest < grid.infinity
        stored = where(finite, (largest.real / top).min(ceiling).resize(32), math.nan)
        scale = stored.resize(style.width)
        divisor = where(scale > 0.0, scale, math.inf)
        if job == "encode":
            task.side[number] = stored
        for run in _runs(start, stop, block):
            given = task.source[run]
            exact = given.call("fabs") / divisor
            if style.rounding == "nearest":
                whole = grid.whole(exact.min(top), run)
                code = whole.truncate()
            else:
                code = grid.count(exact.min(top) * 2.0**grid.fraction_bits, run)
                whole = code.to_float()
            if job == "encode":
                task.target[run] = where(given < 0.0, code.like(0) - code, code)
                continue
            # Adding zero drops the sign of zero, which an integer does not have.
            rounded = (with_sign(whole, given) + 0.0) * scale
            overflows = where(finite, exact > top + 0.5, is_finite(given))
            task.target[run] = rounded if job == "round" else damage_flags(given, rounded, overflows)

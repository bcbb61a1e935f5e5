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


def _blocks(task: Task, grid: Grid, block: int | None) -> Iterator[tuple[Run, Lanes, Lanes, Lanes]]:
    """Loop over blocks, giving each one's number, start, stop and largest magnitude as a bit pattern.

    Each maximum is found one block early, so that the rounding never waits for it.
    """
    size = task.columns.like(block or task.columns)
    per_row = (task.columns + size - 1) // size
    row = task.start // per_row
    start, stop = (Variable(row * task.columns + (task.start - row * per_row) * size) for _ in range(2))
    row_end, largest = Variable((row + 1) * task.columns), Variable(grid.zero)
    for following in steps(task.start, task.stop + 1):
        current = Run(following - 1), start.get(), stop.get(), largest.get()
        with when(following < task.stop, likely=True):
            start.set(stop.get())
            stop.set((start.get() + size).min(row_end.get()))
            row_end.set(row_end.get() + where(stop.get().equals(row_end.get()), task.columns, 0))
            so_far = Variable(grid.zero.spread(8))
            for run in _runs(start.get(), stop.get(), block):
                task.source.prefetch(run.start + AHEAD)
                magnitudes = task.source[run].bits & grid.magnitude_mask
                so_far.set(so_far.get().max(magnitudes.fold(Lanes.max, 8 if run.count >= 8 else 1)))
            largest.set(so_far.get().fold(Lanes.max))
        with when(following > task.start, likely=True):
            yield current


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
                task.target[run] = where(finite, grid.encode(given * inverse, run), 0)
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
            whole = grid.whole(exact.min(top), run)
            if job == "encode":
                code = grid.to_integer(whole)
                task.target[run] = where(finite, where(given < 0.0, code.like(0) - code, code), 0)
                continue
            # Adding zero drops the sign of zero, which an integer does not have.
            rounded = (with_sign(whole, given) + 0.0) * scale
            overflows = where(finite, exact > top + 0.5, is_finite(given))
            task.target[run] = rounded if job == "round" else damage_flags(given, rounded, overflows)

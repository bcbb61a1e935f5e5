"""Formats whose values share a scale with their neighbours along the last axis: OCP MX, and scaled integers."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .arrays import FLOAT32, UINT8, Array, like, sweep, to_numpy, work_type
from .base import NumberFormat
from .floats import E2M1, E2M3, E4M3, GF16, Format
from .grid import Grid, Rounding, damage_flags, read_plan
from .kernels import Task, kernel
from .lanes import Lanes, Run, Variable, runs, steps, where

INT8 = np.dtype("i1")
# An E8M0 scale is 2^(code - 127), and code 255 is NaN.
_SCALES = np.append(2.0 ** np.arange(-127, 128), np.nan).astype(FLOAT32)


class Scaled(NamedTuple):
    """One code for each value, and one scale for each block."""

    codes: Any
    scales: Any


def _blocks(task: Task, grid: Grid, block: int | None) -> Iterator[tuple[Run, Lanes, Lanes, Lanes]]:
    """Loop over blocks, giving each one's number, start, stop and largest magnitude as a bit pattern."""
    size = task.columns.like(block or task.columns)
    per_row = (task.columns + size - 1) // size
    row = task.start // per_row
    position = Variable(row * task.columns + (task.start - row * per_row) * size)
    row_end = Variable((row + 1) * task.columns)
    for number in steps(task.start, task.stop):
        start = position.get()
        stop = (start + size).min(row_end.get())
        position.set(stop)
        row_end.set(row_end.get() + where(stop.equals(row_end.get()), task.columns, 0))
        largest = Variable(grid.plan.step.like(0).spread(16))
        for run in runs(start, stop):
            largest.set(largest.get().max(task.source[run].bits & grid.magnitude_mask))
        yield Run(number), start, stop, largest.get().fold(Lanes.max)


def _microscaled(job: str, rounding: Rounding, width: int, block: int, task: Task) -> None:
    grid = Grid(read_plan(task), width, rounding, False, task.origin)
    for number, start, stop, largest in _blocks(task, grid, block):
        finite = largest < grid.infinity
        # Read from the bits: a float logarithm rounds up just below a power of two.
        power = ((largest >> grid.fraction_bits) - grid.bias - grid.plan.emax).max(-127).min(127)
        inverse = (power.like(grid.bias) - power << grid.fraction_bits).real
        scale = where(finite, inverse.like(1.0) / inverse, math.nan)
        if job == "encode":
            task.side[number] = where(finite, power + 127, 255)
        for run in runs(start, stop):
            given = task.source[run]
            if job == "encode":
                task.target[run] = where(finite, grid.encode(given * inverse, run), 0)
                continue
            rounded = grid.clamp_and_round(given * inverse, run) * scale
            overflows = where(finite, grid.overflows(given * inverse, run), grid.is_finite(given))
            task.target[run] = rounded if job == "round" else damage_flags(given, rounded, overflows)


def _integers(job: str, rounding: Rounding, width: int, block: int | None, bits: int, task: Task) -> None:
    grid = Grid(read_plan(task), width, rounding, False, task.origin)
    top = 2.0 ** (bits - 1) - 1
    # Any larger scale would make the top code infinite.
    ceiling = float(np.nextafter(np.finfo(FLOAT32).max / np.float32(top), np.float32(0)))
    for number, start, stop, largest in _blocks(task, grid, block):
        finite = largest < grid.infinity
        stored = where(finite, (largest.real / top).min(ceiling).resize(32), math.nan)
        scale = stored.resize(width)
        divisor = where(scale > 0.0, scale, math.inf)
        if job == "encode":
            task.side[number] = stored
        for run in runs(start, stop):
            given = task.source[run]
            magnitude = given.bits & grid.magnitude_mask
            exact = magnitude.real / divisor
            whole = grid.whole(exact.min(top), run)
            if job == "encode":
                code = grid.to_integer(whole)
                task.target[run] = where(finite, where(given < 0.0, code.like(0) - code, code), 0)
                continue
            # Adding zero drops the sign of zero, which an integer does not have.
            rounded = ((whole.bits | given.bits ^ magnitude).real + 0.0) * scale
            overflows = where(finite, exact > top + 0.5, grid.is_finite(given))
            task.target[run] = rounded if job == "round" else damage_flags(given, rounded, overflows)


class BlockFormat(NumberFormat):
    """A row's last block may be short. One infinity or NaN makes its whole block NaN."""

    bits: int
    block: int | None
    scale_type: ClassVar[np.dtype[Any]]
    code_type: ClassVar[np.dtype[Any]]

    @abstractmethod
    def _loop(self, job: str, width: int) -> tuple[Any, tuple[Any, ...], Array]:
        """The kernel's loop, its options and its plan."""

    @abstractmethod
    def _factors(self, codes: Array, scales: Array) -> tuple[Array, Array]:
        """Codes and scales as float32."""

    def _check_block(self) -> None:
        if not isinstance(self.block, int) or not 1 <= self.block <= 2**24:
            raise ValueError(f"a block holds from 1 to 2^24 values, not {self.block!r}")

    def _scales_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        *rows, columns = tuple(shape) or (1,)
        return (*rows, -(-columns // (self.block or columns or 1)))

    def nbytes(self, shape: Sequence[int]) -> int:
        codes = (math.prod(shape) * self.bits + 7) // 8
        return codes + math.prod(self._scales_shape(shape)) * self.scale_type.itemsize

    def encode(self, x: Any) -> Scaled:
        """A byte for each value, and scales shaped like `x` but for the last axis, which counts blocks."""
        values = to_numpy(x)
        codes = np.empty(values.shape, self.code_type)
        scales = np.empty(self._scales_shape(values.shape), self.scale_type)
        self._fill("encode", values, codes, self.code_type, scales.ravel())
        return Scaled(like(codes, x), like(scales, x))

    def decode(self, scaled: Scaled) -> Any:
        """The float32 values of what `encode` gave."""
        codes, scales = map(to_numpy, scaled)
        shape = self._scales_shape(codes.shape)
        if scales.shape != shape or scales.dtype != self.scale_type:
            raise ValueError(
                f"scales must be {self.scale_type} of shape {shape}, not {scales.dtype} {scales.shape}"
            )
        values, factors = self._factors(np.atleast_1d(codes), scales)
        size = self.block or values.shape[-1] or 1
        whole = values.shape[-1] // size
        with np.errstate(over="ignore"):
            values[..., : whole * size].reshape(*shape[:-1], whole, size)[...] *= factors[..., :whole, None]
            if whole < shape[-1]:
                values[..., whole * size :] *= factors[..., whole:]
        return like(values.reshape(codes.shape), scaled[0])

    def _fill(
        self, job: str, values: Array, target: Array, target_type: np.dtype[Any], scales: Array | None = None
    ) -> None:
        source_type = work_type(values.dtype)
        loop, options, plan = self._loop(job, 8 * source_type.itemsize)
        convert = kernel(loop, options, (source_type, target_type, self.scale_type))
        unfilled = np.empty(0, self.scale_type) if scales is None else scales

        def run(source: Array, result: Array, origin: int, columns: int) -> None:
            nonlocal unfilled
            blocks = source.size // columns * -(-columns // (self.block or columns))
            convert(source, result, unfilled, plan, origin, columns, blocks)
            unfilled = unfilled[blocks:]

        sweep(run, values, source_type, target, target_type, unit=self.block or values.size)


@dataclass(frozen=True)
class Microscaled(BlockFormat):
    """An OCP MX format: saturating small floats, with a power of two for each block.

    The scale gives the block's largest magnitude the element's top exponent, so that value may be clamped.
    """

    element: Format = E4M3
    block: int = 32
    scale_type = UINT8
    code_type = UINT8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_block()
        element = self.element
        if (
            element.bits > 8
            or not 2 <= element.exponent_bits <= 5
            or not element.subnormals
            or ":" in element.name
        ):
            raise ValueError(
                f"an MX element is a plain float of up to 8 bits, 2 to 5 in the exponent: not {element}"
            )

    @property
    def bits(self) -> int:  # type: ignore[override]
        return self.element.bits

    @property
    def name(self) -> str:
        usual = self.element in (E4M3, E2M3, E2M1)
        stem = f"mxfp{self.bits}" + ("" if usual else f"-{self.element.name}")
        return stem + ("" if self.block == 32 else f"/{self.block}") + self._policy()

    @cached_property
    def _element(self) -> Format:
        return replace(self.element, saturate=True, rounding=self.rounding, seed=self.seed)

    def _loop(self, job: str, width: int) -> tuple[Any, tuple[Any, ...], Array]:
        return _microscaled, (job, self.rounding, width, self.block), self._element.plans[width]

    def _factors(self, codes: Array, scales: Array) -> tuple[Array, Array]:
        return np.ascontiguousarray(self.element.decode(codes)), _SCALES[scales]


@dataclass(frozen=True)
class ScaledInteger(BlockFormat):
    """Symmetric integers, with a float32 scale that maps each block's largest magnitude to the top code."""

    bits: int = 8
    block: int | None = None
    """None gives each row one scale."""
    scale_type = FLOAT32
    code_type = INT8

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bits not in range(2, 9):
            raise ValueError(f"a scaled integer has 2 to 8 bits, not {self.bits!r}")
        if self.block is not None:
            self._check_block()

    @property
    def name(self) -> str:
        block = "" if self.block == usual_block(self.bits) else f"/{self.block or 'row'}"
        return f"int{self.bits}{block}{self._policy()}"

    @cached_property
    def _plans(self) -> dict[int, Array]:
        # Of a plan, rounding to whole numbers reads only the seed.
        return replace(GF16, rounding=self.rounding, seed=self.seed).plans

    def _loop(self, job: str, width: int) -> tuple[Any, tuple[Any, ...], Array]:
        return _integers, (job, self.rounding, width, self.block, self.bits), self._plans[width]

    def _factors(self, codes: Array, scales: Array) -> tuple[Array, Array]:
        if codes.dtype != INT8:
            raise ValueError(f"codes of {self.name} are int8, not {codes.dtype}")
        return codes.astype(FLOAT32, order="C"), scales


def usual_block(bits: int) -> int | None:
    """What a bare `int8` or `int4` means: few codes need a scale close by."""
    return None if bits == 8 else 64

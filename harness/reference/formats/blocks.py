"""Formats whose values share a scale with their neighbours on the last axis: OCP MX and scaled integers."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .arrays import FLOAT32, UINT8, Array, Pass, like, sweep, to_numpy, work_type
from .base import NumberFormat
from .block_loops import decode, integers, microscaled
from .floats import E2M1, E2M3, E4M3, GF16, Format
from .grid import make_plan
from .kernels import Kernel, kernel

INT8 = np.dtype("i1")


class Scaled(NamedTuple):
    """One code for each value, and one scale for each block."""

    codes: Any
    scales: Any


class BlockFormat(NumberFormat):
    """A row's last block may be short. One infinity or NaN makes its whole block NaN."""

    bits: int
    block: int | None
    scale_type: ClassVar[np.dtype[Any]]
    code_type: ClassVar[np.dtype[Any]]

    @abstractmethod
    def _loop(self) -> tuple[Callable[..., None], tuple[Any, ...], Format]:
        """The kernel's loop, its own options, and the format that gives it its plan."""

    @abstractmethod
    def _checked_codes(self, codes: Array) -> Array:
        """`codes`, if they are codes of this format."""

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
        self._fill("encode", values, codes, scales.ravel())
        return Scaled(like(codes, x), like(scales, x))

    def decode(self, scaled: Scaled) -> Any:
        """The float32 values of what `encode` gave."""
        codes, scales = map(to_numpy, scaled)
        shape = self._scales_shape(codes.shape)
        if scales.shape != shape or scales.dtype != self.scale_type:
            raise ValueError(
                f"scales must be {self.scale_type} of shape {shape}, not {scales.dtype} {scales.shape}"
            )
        values = np.empty(codes.shape, FLOAT32)
        self._fill("decode", self._checked_codes(codes), values, scales.ravel())
        return like(values, scaled[0])

    def _fill(self, job: str, values: Array, target: Array, scales: Array | None = None) -> None:
        source_type = self.code_type if job == "decode" else work_type(values.dtype)
        convert, plan, target_type = _prepare(self, job, source_type)
        unfilled = np.empty(0, self.scale_type) if scales is None else scales

        def run(source: Array, result: Array, origin: int, columns: int) -> None:
            nonlocal unfilled
            blocks = source.size // columns * -(-columns // (self.block or columns))
            convert(source, result, unfilled, plan, origin, columns, blocks)
            unfilled = unfilled[blocks:]

        sweep(Pass(run, source_type, target_type), values, target, unit=self.block or values.size)


@lru_cache
def _prepare(fmt: BlockFormat, job: str, source_type: np.dtype[Any]) -> tuple[Kernel, Array, np.dtype[Any]]:
    loop, options, element = fmt._loop()
    if job == "decode":
        style, plan = element.decoding_plan
        return kernel(decode, (style, fmt.block), (source_type, FLOAT32, fmt.scale_type)), plan, FLOAT32
    target_type = {"encode": fmt.code_type, "round": source_type, "damage": UINT8}[job]
    element = replace(element, saturate=True, rounding=fmt.rounding, seed=fmt.seed)
    style, plan = make_plan(element, 8 * source_type.itemsize)
    return kernel(loop, (job, style, *options), (source_type, target_type, fmt.scale_type)), plan, target_type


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

    def _loop(self) -> tuple[Callable[..., None], tuple[Any, ...], Format]:
        return microscaled, (self.block,), self.element

    def _checked_codes(self, codes: Array) -> Array:
        return self.element.checked_codes(codes)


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

    def _loop(self) -> tuple[Callable[..., None], tuple[Any, ...], Format]:
        # Of a plan, rounding to whole numbers reads only the seed, so any format's will do.
        return integers, (self.block, self.bits), GF16

    def _checked_codes(self, codes: Array) -> Array:
        if codes.dtype != INT8:
            raise ValueError(f"codes of {self.name} are int8, not {codes.dtype}")
        return codes


def usual_block(bits: int) -> int | None:
    """What a bare `int8` or `int4` means: few codes need a scale close by."""
    return None if bits == 8 else 64

"""Floating-point formats of up to 16 bits."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from .arrays import FLOAT32, UINT8, UINT16, Array, Pass, is_tensor, like, sweep, to_numpy, work_type
from .base import NumberFormat
from .grid import Grid, Rounding, Style, damage_flags, make_plan, read_plan
from .kernels import AHEAD, Task, kernel
from .lanes import Lanes, Run, Variable, runs, when

if TYPE_CHECKING:
    from torch import Tensor

Specials = Literal["ieee", "nan", "none"]
# The splits that the Open Compute Project defines without IEEE's infinities and NaNs.
OCP_SPECIALS: dict[tuple[int, int], Specials] = {
    (4, 3): "nan",
    (3, 2): "none",
    (2, 3): "none",
    (2, 1): "none",
}


def _elementwise(job: str, style: Style, refuses_nan: bool, task: Task) -> None:
    grid = Grid(style, read_plan(task), task.origin)
    largest = Variable(grid.zero.spread(16))
    for run in runs(task.start, task.stop):
        task.source.prefetch(run.start + AHEAD)
        given = task.source[run]
        if job == "decode":
            task.target[run] = grid.decode(given)
        elif job == "encode":
            task.target[run] = grid.encode(given, run)
        elif job == "round":
            task.target[run] = grid.round(given, run)
        else:
            task.target[run] = damage_flags(given, grid.round(given, run), grid.overflows(given, run))
        if refuses_nan:
            largest.set(largest.get().max(given.bits & grid.magnitude_mask))
    with when(largest.get().fold(Lanes.max) > grid.infinity):
        task.side[Run(task.start.like(0))] = task.start.like(1)


@dataclass(frozen=True)
class Format(NumberFormat):
    """A sign bit, an exponent with bias 2^(exponent_bits - 1) - 1, and a mantissa."""

    exponent_bits: int
    mantissa_bits: int
    _: KW_ONLY
    specials: Specials = "ieee"
    """The top exponent holds infinity and NaNs, or the top code alone is NaN, or every code is finite."""
    subnormals: bool = True
    """Without them the lowest exponent is an ordinary one, and what rounds below it becomes zero."""
    saturate: bool = False
    """Clamp overflow and infinity to the largest value. A format with no specials always does."""
    label: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        e, m = self.exponent_bits, self.mantissa_bits
        if not all(isinstance(n, int | np.integer) for n in (e, m)) or e < 1 or m < 0 or not 2 <= e + m <= 15:
            raise ValueError(
                f"a format has 3 to 16 bits, with a sign and at least one exponent bit: not e{e}m{m}"
            )
        object.__setattr__(self, "exponent_bits", int(e))
        object.__setattr__(self, "mantissa_bits", int(m))
        if self.specials not in ("ieee", "nan", "none"):
            raise ValueError(f"unknown specials {self.specials!r}; choose from ieee, nan, none")
        if not self.subnormals and not (2 <= e <= 7 and m):
            raise ValueError("a format without subnormals needs a mantissa and 2 to 7 exponent bits")
        if self.specials != "ieee" and e > 7:
            raise ValueError("a format without infinity has at most 7 exponent bits")

    @property
    def name(self) -> str:
        split = self.exponent_bits, self.mantissa_bits
        layout = "" if self.specials == OCP_SPECIALS.get(split, "ieee") else f"-{self.specials}"
        stem = self.label or "e{}m{}".format(*split) + layout + ("" if self.subnormals else "-flush")
        default: Rounding = "ties-away" if self.label == "dlfloat16" else "nearest"
        return stem + self._policy(default) + (":saturate" if self.saturate else "")

    @property
    def bits(self) -> int:
        return 1 + self.exponent_bits + self.mantissa_bits

    @cached_property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @cached_property
    def code_type(self) -> np.dtype[Any]:
        return UINT8 if self.bits <= 8 else UINT16

    @property
    def largest_code(self) -> int:
        reserved = {"ieee": 1 << self.mantissa_bits, "nan": 1, "none": 0}[self.specials]
        return (1 << self.bits - 1) - 1 - reserved

    @cached_property
    def nan_code(self) -> int | None:
        if self.specials == "nan":
            return self.largest_code + 1
        if self.specials == "ieee" and self.mantissa_bits:
            return self.largest_code + 1 + (1 << self.mantissa_bits - 1)
        return None

    @property
    def max(self) -> float:
        """The largest finite value; infinity from 12 exponent bits on, where float64 cannot hold it."""
        return self._value(self.largest_code)

    @property
    def smallest(self) -> float:
        """The smallest positive value; zero from 12 exponent bits on."""
        return self._value(1)

    def _value(self, code: int) -> float:
        exponent, mantissa = divmod(code, 1 << self.mantissa_bits)
        if exponent or not self.subnormals:
            mantissa += 1 << self.mantissa_bits
        power = max(exponent, self.subnormals) - self.bias
        return math.ldexp(mantissa, power - self.mantissa_bits) if power < 1024 else math.inf

    def nbytes(self, shape: Sequence[int]) -> int:
        return (math.prod(shape) * self.bits + 7) // 8

    @overload
    def encode(self, x: Tensor, out: Tensor | None = None) -> Tensor: ...
    @overload
    def encode(self, x: float) -> int: ...
    @overload
    def encode(self, x: Array | Sequence[Any], out: Array | None = None) -> Array: ...
    def encode(self, x: Any, out: Any = None) -> Any:
        """The codes of `x`: uint8 up to 8 bits, and uint16 above. NaN is refused where it has no code."""
        values = to_numpy(x)
        if out is None:
            codes = self._allocate(values, self.code_type)
            self._fill("encode", values, codes)
            return like(codes, x)
        codes = self._destination(out, values)
        self._fill("encode", values.copy() if np.may_share_memory(values, codes) else values, codes)
        return out

    def _destination(self, out: Any, values: Array) -> Array:
        if not (isinstance(out, np.ndarray) or (is_tensor(out) and out.is_cpu)):
            raise ValueError("out must be a NumPy array or a tensor on the CPU")
        codes = self._unsigned(to_numpy(out))
        if codes.dtype != self.code_type or codes.shape != values.shape:
            wanted = f"{self.code_type} of shape {values.shape}"
            raise ValueError(f"out must be {wanted}, not {out.dtype} of shape {codes.shape}")
        if not codes.flags.writeable:
            raise ValueError("out is read-only")
        return codes

    def _unsigned(self, codes: Array) -> Array:
        """Codes are often kept as int16, since torch does little with uint16."""
        signed = (
            codes.dtype.kind == "i" and codes.dtype.isnative and codes.itemsize == self.code_type.itemsize
        )
        return codes.view(self.code_type) if signed else codes

    @overload
    def decode(self, codes: Tensor) -> Tensor: ...
    @overload
    def decode(self, codes: int) -> float: ...
    @overload
    def decode(self, codes: Array | Sequence[Any]) -> Array: ...
    def decode(self, codes: Any) -> Any:
        """The float32 values of codes. What float32 cannot hold is rounded, perhaps to infinity or zero."""
        given = self.checked_codes(codes)
        values = np.empty_like(given, FLOAT32)
        self._fill("decode", given, values)
        return like(values, codes)

    def checked_codes(self, codes: object) -> Array:
        """`codes` as an array of integers, each of which is a code of this format."""
        given = self._unsigned(to_numpy(codes))
        if given.size and given.dtype.kind not in "iu":
            raise ValueError(f"codes are integers, not {given.dtype}")
        signed = given.dtype.kind == "i"
        if given.size and (signed or 8 * given.itemsize > self.bits):
            for extreme in (int(given.max()), int(given.min()) if signed else 0):
                if extreme >> self.bits:
                    raise ValueError(f"{self.name} has codes from 0 to {2**self.bits - 1}, not {extreme}")
        return given

    @cached_property
    def decoding_plan(self) -> tuple[Style, Array]:
        plain = replace(self, rounding="nearest", saturate=False)
        return make_plan(plain, 32 if self.exponent_bits <= 8 else 64)

    def _allocate(self, values: Array, dtype: np.dtype[Any]) -> Array:
        return np.empty_like(values, dtype, order="C" if self.rounding == "stochastic" else "K")

    def _fill(self, job: str, values: Array, target: Array) -> None:
        ready = self._passes.get((job, values.dtype)) or self._prepare(job, values.dtype)
        # Stochastic rounding counts positions in C order, whatever the strides.
        sweep(ready, values, target, 1, self.rounding != "stochastic")

    @cached_property
    def _passes(self) -> dict[tuple[str, np.dtype[Any]], Pass]:
        return {}

    def _prepare(self, job: str, dtype: np.dtype[Any]) -> Pass:
        source_type = self.code_type if job == "decode" else work_type(dtype)
        target_type = {"encode": self.code_type, "decode": FLOAT32, "round": source_type, "damage": UINT8}[
            job
        ]
        style, plan = self.decoding_plan if job == "decode" else make_plan(self, 8 * source_type.itemsize)
        refuses_nan = job == "encode" and self.nan_code is None
        convert = kernel(_elementwise, (job, style, refuses_nan), (source_type, target_type, plan.dtype))

        def run(source: Array, result: Array, origin: int, columns: int) -> None:
            found_nan = np.zeros(1, plan.dtype) if refuses_nan else plan
            convert(source, result, found_nan, plan, origin, columns, source.size)
            if refuses_nan and found_nan[0]:
                raise ValueError(f"{self.name} has no code for NaN")

        self._passes[job, dtype] = Pass(run, source_type, target_type)
        return self._passes[job, dtype]


GF16 = Format(6, 9, label="gf16")
FP16 = Format(5, 10, label="fp16")
BF16 = Format(8, 7, label="bf16")
DLFLOAT16 = Format(6, 9, specials="nan", subnormals=False, rounding="ties-away", label="dlfloat16")
E5M2 = Format(5, 2)
E4M3 = Format(4, 3, specials="nan")
E3M2 = Format(3, 2, specials="none")
E2M3 = Format(2, 3, specials="none")
E2M1 = Format(2, 1, specials="none")

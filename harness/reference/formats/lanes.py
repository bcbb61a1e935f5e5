"""Portable SIMD for numba: Python expressions that write LLVM vector code while a kernel compiles.

numba widens all integer arithmetic to 64 bits and vectorises only when it sees fit. Here a value keeps its
width and its lane count, and LLVM maps it to whatever vector unit the CPU has. A Python `if` chooses code
at compile time; `steps`, `runs`, `when` and `where` act at run time.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import cgutils as _cgutils

cgutils: Any = _cgutils  # it has no annotations
type Operand = Lanes | int | float
_FLOATS = {32: ir.FloatType(), 64: ir.DoubleType()}


def _vector(element: Any, count: int) -> Any:
    return element if count == 1 else ir.VectorType(element, count)


def _operator(on_integers: str, on_floats: str = "") -> Callable[[Lanes, Operand], Lanes]:
    def apply(self: Lanes, other: Operand) -> Lanes:
        emit = getattr(self.builder, on_floats if self.is_float else on_integers)
        return Lanes(self.builder, emit(*self.align(other)))

    return apply


def _comparison(symbol: str) -> Callable[[Lanes, Operand], Lanes]:
    def apply(self: Lanes, other: Operand) -> Lanes:
        emit = self.builder.fcmp_ordered if self.is_float else self.builder.icmp_signed
        return Lanes(self.builder, emit(symbol, *self.align(other)))

    return apply


class Lanes:
    """One or more numbers of one type. Integers compare as signed, and `>>` shifts in zeros."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value
        self.count: int = getattr(value.type, "count", 1)
        self.element = getattr(value.type, "element", value.type)
        self.is_float = not isinstance(self.element, ir.IntType)
        self.width: int = getattr(self.element, "width", 32 if self.element == _FLOATS[32] else 64)

    __add__ = _operator("add", "fadd")
    __sub__ = _operator("sub", "fsub")
    __mul__ = _operator("mul", "fmul")
    __truediv__ = _operator("", "fdiv")
    __floordiv__ = _operator("udiv")
    __and__ = _operator("and_")
    __or__ = _operator("or_")
    __xor__ = _operator("xor")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("lshr")
    shift_right_signed = _operator("ashr")
    __lt__ = _comparison("<")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")
    equals = _comparison("==")

    def __bool__(self) -> bool:
        raise TypeError("lanes have no value at compile time; use `where` or `when`")

    def like(self, other: Operand) -> Lanes:
        """`other`, with a Python number given this element type."""
        return other if isinstance(other, Lanes) else Lanes(self.builder, ir.Constant(self.element, other))

    def pick(self, lanes: list[int]) -> Lanes:
        """The given lanes, in the given order."""
        value, index = self.value, ir.IntType(32)
        if self.count == 1:
            value = self.builder.insert_element(ir.VectorType(self.element, 1)(None), value, index(0))
        if len(lanes) == 1:
            return Lanes(self.builder, self.builder.extract_element(value, index(lanes[0])))
        order = ir.Constant(ir.VectorType(index, len(lanes)), lanes)
        return Lanes(self.builder, self.builder.shuffle_vector(value, value, order))

    def join(self, other: Lanes) -> Lanes:
        order = ir.Constant(ir.VectorType(ir.IntType(32), 2 * self.count), list(range(2 * self.count)))
        return Lanes(self.builder, self.builder.shuffle_vector(self.value, other.value, order))

    def regroup(self, width: int) -> Lanes:
        """The same bytes as integers of another width."""
        kind = _vector(ir.IntType(width), self.count * self.width // width)
        return Lanes(self.builder, self.builder.bitcast(self.value, kind))

    def spread(self, count: int) -> Lanes:
        return self if self.count == count else self.pick([0] * count)

    def align(self, *others: Operand) -> list[Any]:
        """The LLVM values of all operands, with single numbers repeated across the lanes."""
        operands = [self, *map(self.like, others)]
        count = max(operand.count for operand in operands)
        return [operand.spread(count).value for operand in operands]

    def _cast(self, how: str, element: Any) -> Lanes:
        return Lanes(self.builder, getattr(self.builder, how)(self.value, _vector(element, self.count)))

    def resize(self, width: int, *, signed: bool = False) -> Lanes:
        """The same numbers in wider or narrower lanes."""
        if self.is_float:
            return self._cast("fpext" if width > self.width else "fptrunc", _FLOATS[width])
        return self._cast("trunc" if width < self.width else "sext" if signed else "zext", ir.IntType(width))

    def truncate(self) -> Lanes:
        """Floats as integers of the same width, which must be able to hold them."""
        return self._cast("fptosi", ir.IntType(self.width))

    def to_float(self) -> Lanes:
        return self._cast("sitofp", _FLOATS[self.width])

    @property
    def bits(self) -> Lanes:
        return self._cast("bitcast", ir.IntType(self.width))

    @property
    def real(self) -> Lanes:
        """The floats that have these bit patterns."""
        return self._cast("bitcast", _FLOATS[self.width])

    def call(self, intrinsic: str, *others: Operand) -> Lanes:
        """One of LLVM's elementwise intrinsics, such as floor or fmuladd."""
        values = self.align(*others)
        kind = values[0].type
        prefix = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
        name = f"llvm.{intrinsic}.{prefix}{'f' if self.is_float else 'i'}{self.width}"
        signature = ir.FunctionType(kind, [kind] * len(values))
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return Lanes(self.builder, self.builder.call(function, values))

    def min(self, other: Operand) -> Lanes:
        return where(self < other, self, other)

    def max(self, other: Operand) -> Lanes:
        return where(self > other, self, other)

    def fold(self, combine: Callable[[Lanes, Lanes], Lanes], count: int = 1) -> Lanes:
        """Combine the two halves until `count` lanes are left."""
        if self.count <= count:
            return self
        lanes, half = list(range(self.count)), self.count // 2
        return combine(self.pick(lanes[:half]), self.pick(lanes[half:])).fold(combine, count)


def where(condition: Lanes, chosen: Operand, otherwise: Operand) -> Lanes:
    model = chosen if isinstance(chosen, Lanes) else otherwise
    assert isinstance(model, Lanes)
    values = condition.align(model.like(chosen), model.like(otherwise))
    return Lanes(condition.builder, condition.builder.select(*values))


def when(condition: Lanes, *, likely: bool = False) -> AbstractContextManager[None]:
    """A block that runs only if the condition holds."""
    block: AbstractContextManager[None] = condition.builder.if_then(condition.value, likely=likely)
    return block


class Variable:
    """Lanes that a loop updates."""

    def __init__(self, initial: Lanes) -> None:
        self._builder = initial.builder
        self._slot = cgutils.alloca_once_value(initial.builder, initial.value)

    def get(self) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._slot))

    def set(self, lanes: Lanes) -> None:
        self._builder.store(lanes.value, self._slot)


@dataclass(frozen=True)
class Run:
    """`count` neighbouring positions of an array."""

    start: Lanes
    count: int = 1

    def offsets(self) -> Lanes:
        """0, 1, 2, ... in 32-bit lanes."""
        kind = _vector(ir.IntType(32), self.count)
        return Lanes(self.start.builder, kind(list(range(self.count)) if self.count > 1 else 0))


def steps(start: Lanes, stop: Lanes, step: Operand = 1) -> Iterator[Lanes]:
    """A loop. Its Python body runs once, to write the code."""
    with cgutils.for_range_slice(start.builder, *start.align(stop, step)) as (index, _):
        yield Lanes(start.builder, index)


def runs(start: Lanes, stop: Lanes, counts: tuple[int, ...] = (16, 1)) -> Iterator[Run]:
    """Cover a range with one loop for each lane count, the widest first."""
    for count in counts:
        end = stop - ((stop - start) & (count - 1))
        for index in steps(start, end, count):
            yield Run(index, count)
        start = end


class Buffer:
    """The memory of a contiguous array. Nothing checks its bounds."""

    def __init__(self, builder: Any, pointer: Any, element: Any) -> None:
        self._builder, self._pointer, self._element = builder, pointer, element
        self.width = Lanes(builder, element(0)).width

    def _address(self, run: Run) -> Any:
        address = self._builder.gep(self._pointer, [run.start.value])
        return self._builder.bitcast(address, _vector(self._element, run.count).as_pointer())

    def __getitem__(self, run: Run) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._address(run), align=1))

    def __setitem__(self, run: Run, lanes: Lanes) -> None:
        self._builder.store(lanes.resize(self.width).value, self._address(run), align=1)

    def leading(self, count: int) -> list[Lanes]:
        return [self[Run(Lanes(self._builder, cgutils.intp_t(index)))] for index in range(count)]

    def prefetch(self, position: Lanes) -> None:
        """Start fetching a cache line. A position past the end is harmless."""
        word = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(self._builder.module, signature, "llvm.prefetch.p0")
        address = self._builder.bitcast(self._address(Run(position)), cgutils.voidptr_t)
        self._builder.call(function, [address, word(0), word(3), word(1)])


def wrap(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A numba array as a Buffer, and a numba scalar as Lanes."""
    if not hasattr(kind, "ndim"):
        return Lanes(builder, value)
    array = context.make_array(kind)(context, builder, value)
    return Buffer(builder, array.data, context.get_data_type(kind.dtype))

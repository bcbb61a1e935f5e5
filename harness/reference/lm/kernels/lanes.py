# mypy: disable-error-code="no-untyped-call"
"""Sixteen float32 values as one numba value.

LLVM will not keep a block of sums in registers by itself. These are its generic vector operations, which it
lowers to whatever the CPU has. Loads and stores check no bounds, and take a matrix whose rows are contiguous.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.extending import intrinsic as numba_intrinsic
from numba.core.extending import overload, register_model

LANES = 16
BLOCK = 8  # the side of the square that `transpose_block` turns

# Below this, exp gives 0. Such a weight is lost in any sum, and its products would be slow subnormals.
_EXP_FLOOR = -60.0

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR, _INTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT, LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("TrainingLanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes, _index = _Lanes(), types.intp

# Callers do not pass an intrinsic's first parameter, which numba's annotations leave in.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba_intrinsic


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _lanes(types.float32), lambda context, builder, signature, args: _splat(builder, args[0])


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, matrix, _VECTOR, *args), align=4)

    return _lanes(matrix, _index, _index), generate


@intrinsic
def load_splat(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column] in every lane. This matrix may have any strides."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _splat(builder, builder.load(_address(context, builder, matrix, _FLOAT, *args)))

    return _lanes(matrix, _index, _index), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """matrix[row, column : column + LANES] = value"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, matrix, _VECTOR, *args[:3]), align=4)

    return types.void(matrix, _index, _index, _lanes), generate


@intrinsic
def transpose_block(_: Any, source: Any, target: Any, row: Any, column: Any) -> Any:
    """Copy the square of side BLOCK at source[row, column], transposed, to target[column, row]."""
    line = ir.VectorType(_FLOAT, BLOCK)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def lines(kind: Any, matrix: Any, down: Any, across: Any) -> list[Any]:
            rows = (builder.add(down, down.type(i)) for i in range(BLOCK))
            return [_address(context, builder, kind, line, matrix, at, across) for at in rows]

        values = [builder.load(at, align=4) for at in lines(source, args[0], args[2], args[3])]
        # Exchange the off-diagonal quarters of every square of side 2, then 4, then 8.
        for size in (1, 2, 4):
            upper = [BLOCK + j - size if j & size else j for j in range(BLOCK)]
            picks = [ir.VectorType(_INT, BLOCK)([j + shift for j in upper]) for shift in (0, size)]
            values = [
                builder.shuffle_vector(values[i & ~size], values[i | size], picks[bool(i & size)])
                for i in range(BLOCK)
            ]
        for value, at in zip(values, lines(target, args[1], args[3], args[2]), strict=True):
            builder.store(value, at, align=4)

    return types.void(source, target, _index, _index), generate


@intrinsic
def exp(_: Any, x: Any) -> Any:
    """e^x to float32's precision, for x up to 88. It is 0 for very negative x, and NaN for NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def times_plus(a: Any, b: Any, c: Any) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

        # x = n ln 2 + r. Adding 1.5 · 2²³ rounds n and leaves it, with its bias, in the low bits.
        rounder = _constant(1.5 * 2**23 + 127)
        shifted = times_plus(args[0], _constant(1 / math.log(2)), rounder)
        r = times_plus(builder.fsub(shifted, rounder), _constant(-math.log(2)), args[0])
        series = _constant(1 / math.factorial(6))
        for power in reversed(range(6)):
            series = times_plus(series, r, _constant(1 / math.factorial(power)))
        two_to_n = builder.bitcast(builder.shl(builder.bitcast(shifted, _INTS), _INTS([23] * LANES)), _VECTOR)
        negligible = builder.fcmp_ordered("<", args[0], _constant(_EXP_FLOOR))
        return builder.select(negligible, _constant(0), builder.fmul(series, two_to_n))

    return _lanes(_lanes), generate


def _elementwise(build: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda context, builder, signature, args: build(builder, *args)

    return operation


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (value,) = args
        for gap in (8, 4, 2, 1):
            partner = builder.shuffle_vector(value, value, _INTS([lane ^ gap for lane in range(LANES)]))
            value = combine(builder, value, partner)
        return builder.extract_element(value, _INT(0))

    @intrinsic
    def operation(_: Any, value: Any) -> Any:
        return types.float32(_lanes), generate

    return operation


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _copysign(builder: Any, size: Any, sign: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.copysign.v{LANES}f32")
    return builder.call(function, [size, sign])


copysign = _elementwise(_copysign)
maximum = _elementwise(_larger)
largest = _reduction(_larger)
total = _reduction(ir.IRBuilder.fadd)


def _define(instruction: str, *operators: Any) -> None:
    # "contract" lets a product and a sum fuse where the CPU can, and changes nothing else.
    operation = _elementwise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    for symbol in operators:
        overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if a == b == _lanes else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)


def _constant(value: float) -> Any:
    return _VECTOR([float(value)] * LANES)


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


def _address(context: Any, builder: Any, kind: Any, to: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
    return builder.bitcast(pointer, to.as_pointer())

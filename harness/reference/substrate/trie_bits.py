"""Three steps that a processor takes in a few instructions. Each is here as Python, and compiled."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

LANES = 16


def lowest_one(bits: int) -> int:
    """The place of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def ones(bits: int) -> int:
    return bits.bit_count()


def matches(items: NDArray[Any], start: int, key: int) -> int:
    """A bit for each of the `LANES` items from `start` on that equals `key`. It may read past the array."""
    return sum(1 << lane for lane in range(LANES) if items[start + lane] == key)


@overload(lowest_one)
def _lowest_one(bits: Any) -> Any:
    def compiled(bits: Any) -> Any:
        return trailing_zeros(bits)  # type: ignore[call-arg]

    return compiled


@overload(ones)
def _ones(bits: Any) -> Any:
    def compiled(bits: Any) -> Any:
        return _count(bits)  # type: ignore[call-arg]

    return compiled


@overload(matches)
def _matches(items: Any, start: Any, key: Any) -> Any:
    def compiled(items: Any, start: Any, key: Any) -> Any:
        return _compare(items, start, key)  # type: ignore[call-arg]

    return compiled


@intrinsic
def _count(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@intrinsic
def _compare(_: Any, items: Any, start: Any, key: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, first, wanted = arguments
        vector, index = ir.VectorType(wanted.type, LANES), ir.IntType(32)
        address = builder.gep(context.make_array(items)(context, builder, array).data, [first])
        loaded = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        alone = builder.insert_element(vector(None), wanted, index(0))
        spread = builder.shuffle_vector(alone, alone, ir.VectorType(index, LANES)(None))
        equal = builder.bitcast(builder.icmp_unsigned("==", loaded, spread), ir.IntType(LANES))
        return builder.zext(equal, ir.IntType(64))

    return types.int64(items, types.int64, items.dtype), emit

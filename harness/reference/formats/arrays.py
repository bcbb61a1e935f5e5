"""Getting users' arrays and tensors, of any type and stride, to and from the kernels' flat arrays."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
FLOAT32, FLOAT64, UINT8, UINT16 = map(np.dtype, ("f4", "f8", "u1", "u2"))
# Values converted at a time when an array cannot be read in place: 256 KB of float64.
SLAB = 1 << 15


def is_tensor(x: object) -> bool:
    # Whoever holds a tensor has imported torch, so nobody else has to wait for it.
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)


def to_numpy(x: Any) -> Array:
    """A view of `x` where there can be one. Tensors are copied off other devices, and out of bfloat16."""
    if type(x) is np.ndarray:
        return x
    if not is_tensor(x):
        return np.asarray(x)
    torch = sys.modules["torch"]
    if x.layout != torch.strided or x.is_meta:
        raise ValueError(f"expected a dense tensor that holds data, not a {x.layout} tensor on {x.device}")
    if x.is_floating_point() and x.element_size() < 4 and x.dtype != torch.float16:
        x = x.float()
    array: Array = x.numpy(force=True)
    return array


def like(result: Array, model: Any) -> Any:
    """`result` as the kind of thing that `model` is: a tensor on its device, a scalar or an array."""
    if isinstance(model, np.ndarray):
        return result
    if is_tensor(model):
        tensor = sys.modules["torch"].from_numpy(result)
        return tensor if model.is_cpu else tensor.to(model.device)
    if isinstance(model, np.generic):
        return result[()]
    return result if result.ndim else result.item()


@cache
def work_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The float in which values of this type are rounded."""
    if dtype.kind not in "biu" and np.can_cast(dtype, FLOAT32):
        return FLOAT32
    if np.can_cast(dtype, FLOAT64):
        return FLOAT64
    raise ValueError(f"expected real numbers of at most 64 bits, not {dtype}")


def slabs(shape: tuple[int, ...], unit: int = 1) -> Iterator[tuple[Any, ...]]:
    """Indices that cut an array into pieces of about SLAB values, in order, and rows only between units."""
    if math.prod(shape) <= SLAB:
        yield (...,)
    elif (inner := math.prod(shape[1:])) > SLAB:
        yield from ((row, *rest) for row in range(shape[0]) for rest in slabs(shape[1:], unit))
    else:
        step = SLAB // inner if len(shape) > 1 else max(SLAB // unit, 1) * unit
        yield from ((slice(start, start + step),) for start in range(0, shape[0], step))


class Pass(NamedTuple):
    """A job on flat arrays of fixed types, called as `run(source, target, origin, columns)`."""

    run: Callable[[Array, Array, int, int], None]
    source_type: np.dtype[Any]
    target_type: np.dtype[Any]


def sweep(job: Pass, source: Array, target: Array, unit: int = 1, any_order: bool = False) -> None:
    """Fill `target`: at once if both arrays suit the job, and otherwise a slab at a time."""
    run, source_type, target_type = job
    if not source.size:
        return
    if any_order and not source.flags.c_contiguous:
        axes = np.argsort([-abs(stride) for stride in source.strides], kind="stable")
        source, target = source.transpose(axes), target.transpose(axes)
    flags = source.flags
    readable = source.dtype == source_type and flags.c_contiguous and flags.aligned
    if readable and target.dtype == target_type and target.flags.carray:
        run(source.ravel(), target.ravel(), 0, source.shape[-1] if source.ndim else 1)
        return
    origin = 0
    for index in slabs(source.shape, unit):
        piece = np.require(np.atleast_1d(source[index]), source_type, ("C", "A"))
        result = np.empty(piece.size, target_type)
        run(piece.ravel(), result, origin, piece.shape[-1])
        with np.errstate(over="ignore", invalid="ignore"):
            target[index] = result.reshape(target[index].shape)
        origin += piece.size

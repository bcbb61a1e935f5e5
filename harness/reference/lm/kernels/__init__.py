"""Numba kernels for the parts of a training step on which torch's CPU operations are slow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import numba
import numpy as np
import torch
from numpy.typing import NDArray

Floats = NDArray[np.float32]

parallel_range: Callable[[int], range] = numba.prange


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, with its `parallel_range` spread over threads."""
    return cast(Function, numba.njit(function, cache=True, parallel=True, error_model="numpy"))


def serial_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and let LLVM reorder its sums in order to vectorise them."""
    return cast(
        Function, numba.njit(function, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
    )


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, so its slices count no references."""
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", **options))


def has_kernels(x: torch.Tensor) -> bool:
    """Whether the kernels can take `x`. Other devices and types use plain torch operations."""
    return x.is_cpu and x.dtype == torch.float32 and x.numel() > 0


def as_matrix(x: torch.Tensor) -> Floats:
    """The tensor's rows along its last axis, sharing its memory if it is contiguous."""
    return x.detach().contiguous().numpy().reshape(-1, x.shape[-1])


@contextmanager
def torch_threads() -> Iterator[int]:
    """Run numba's parallel loops on as many threads as torch has been given, and yield that number."""
    wanted = torch.get_num_threads()
    before = numba.get_num_threads()
    # On starting, numba sets the thread count of the OpenMP runtime that it shares with torch.
    if torch.get_num_threads() != wanted:
        torch.set_num_threads(wanted)
    workers = min(wanted, numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    numba.set_num_threads(workers)
    try:
        yield workers
    finally:
        numba.set_num_threads(before)

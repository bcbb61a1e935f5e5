"""Compiling a loop written in lanes, caching it on disk, and sharing its work among threads."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .lanes import Buffer, Lanes, wrap

# Below this many values, waking a thread costs more than it saves.
THREADED_FROM = 1 << 17
# How many values ahead a loop asks for memory, which hardware prefetchers do not do across pages.
AHEAD = 1024

# numba notices edits only to the file that holds a kernel, and these kernels are written by several files.
_SOURCES = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


class Task(NamedTuple):
    """What a loop is given: units `start` to `stop` of the work are its share."""

    source: Buffer
    target: Buffer
    side: Buffer  # the scales of a block format, or the vector of a product
    plan: Buffer  # the format, as integer constants
    origin: Lanes  # where `source` starts in the caller's whole array
    columns: Lanes
    start: Lanes
    stop: Lanes


_LOOPS: dict[str, Callable[[Task], None]] = {}


def _write_loop(
    _: Any, name: Any, src: Any, dst: Any, side: Any, plan: Any, a: Any, b: Any, c: Any, d: Any
) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = map(partial(wrap, context, builder), signature.args[1:], values[1:], strict=False)
        _LOOPS[name.literal_value](Task(*arguments))

    return types.void(name, src, dst, side, plan, a, b, c, d), write


write_loop: Any = intrinsic(prefer_literal=True)(_write_loop)


def compile_cached(
    function: Callable[..., None], name: str, signature: Any = None, parallel: bool = False
) -> Any:
    """Compile under a cache name that changes with this package's source."""
    function.__qualname__ = f"{name}_{_SOURCES.hexdigest()[:8]}"
    return numba.njit(signature, cache=True, nogil=True, parallel=parallel)(function)


class Kernel:
    """A loop, specialised by compile-time options and by the types of its source, target and side arrays."""

    def __init__(self, loop: Callable[..., None], options: tuple[Any, ...], dtypes: tuple[Any, ...]) -> None:
        # One signature to a cache file, so processes that compile at once cannot mix up its index.
        self.name = f"{loop.__name__}_{hashlib.sha256(repr((options, dtypes)).encode()).hexdigest()[:16]}"
        _LOOPS[self.name] = partial(loop, *options)
        arrays = [types.Array(numba.from_dtype(d), 1, "C", readonly=True) for d in (*dtypes, np.dtype("i8"))]
        self._signature = (*arrays, types.intp, types.intp, types.intp)

    @cached_property
    def _alone(self) -> Any:
        name = self.name

        def alone(
            source: Any, target: Any, side: Any, plan: Any, origin: int, columns: int, units: int
        ) -> None:
            write_loop(name, source, target, side, plan, origin, columns, units * 0, units)

        return compile_cached(alone, name, self._signature)

    @cached_property
    def _shared(self) -> Any:
        name = self.name

        def shared(
            source: Any, target: Any, side: Any, plan: Any, origin: int, columns: int, units: int, parts: int
        ) -> None:
            for part in numba.prange(parts):
                start, stop = units * np.intp(part) // parts, units * np.intp(part + 1) // parts
                write_loop(name, source, target, side, plan, origin, columns, start, stop)

        torch = sys.modules.get("torch")
        threads = torch and torch.get_num_threads()
        compiled = compile_cached(shared, f"{name}_shared", (*self._signature, types.intp), parallel=True)
        # Starting numba's pool resets the OpenMP thread count that it shares with torch.
        if torch and torch.get_num_threads() != threads:
            torch.set_num_threads(threads)
        return compiled

    def __call__(self, source: NDArray[Any], *arguments: Any) -> None:
        """Run on flat arrays: source, target, side, plan, origin, columns, and the number of units."""
        if source.size >= THREADED_FROM and (threads := _threads()) > 1 and _POOL.acquire(blocking=False):
            try:
                self._shared(source, *arguments, threads)
            finally:
                _POOL.release()
        else:
            self._alone(source, *arguments)


kernel = cache(Kernel)

# numba's fallback pool aborts when two Python threads enter it, so whoever comes second works alone.
_POOL = threading.Lock()
if hasattr(os, "register_at_fork"):
    # GNU OpenMP does not survive a fork, so a child never gets the pool.
    os.register_at_fork(after_in_child=partial(_POOL.acquire, blocking=False))


def _threads() -> int:
    """numba's thread count, capped by torch's if torch is in use."""
    torch = sys.modules.get("torch")
    threads: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return min(threads, torch.get_num_threads()) if torch else threads

"""Timing calls, alone or side by side."""

import gc
import math
import sys
import time
from collections.abc import Callable

_SHORTEST_BATCH = 5e-4
_ROUNDS = 6
# Longer than the thread pools of OpenMP and OpenBLAS spin after a call, so that a side's median call
# runs undisturbed by the other side's idle threads.
_TURN = 0.15


def time_calls(function: Callable[[], object], calls: int = 1) -> float:
    """Seconds per call over `calls` calls, with the garbage collector off and any GPU work finished."""
    torch = sys.modules.get("torch")
    wait = torch.cuda.synchronize if torch and torch.cuda.is_initialized() else lambda: None
    collecting = gc.isenabled()
    gc.disable()
    try:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            function()
        wait()
        return (time.perf_counter() - start) / calls
    finally:
        if collecting:
            gc.enable()


def batch_size(seconds_per_call: float) -> int:
    """How many calls to time at once, so that reading the clock costs nothing that matters."""
    return math.ceil(_SHORTEST_BATCH / max(seconds_per_call, 1e-8))


def race(**sides: Callable[[], object]) -> dict[str, float]:
    """The median seconds per call of each side. After a warm-up they take turns, in alternating order."""
    from statistics import median

    for function in sides.values():
        function()
    times: dict[str, list[float]] = {name: [] for name in sides}
    for turn in range(_ROUNDS):
        for name in reversed(sides) if turn % 2 else sides:
            seen, end = times[name], time.perf_counter() + _TURN
            while True:
                seen.append(time_calls(sides[name], batch_size(seen[-1]) if seen else 1))
                if time.perf_counter() >= end:
                    break
    return {name: median(seen) for name, seen in times.items()}

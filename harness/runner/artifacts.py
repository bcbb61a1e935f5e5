"""The `artifact` decorator."""

import functools
import inspect
from collections.abc import Callable

from harness.claims.parameters import signature


def artifact[**P, T](build: Callable[P, T]) -> Callable[P, T]:
    """Cache a function's result on disk, and build it once however many workers ask.

    It is built again when its arguments, the run's settings, a file that it read or the code that it
    reaches has changed. Every call gets its own copy.
    """
    if not inspect.isfunction(build):
        raise TypeError("@artifact goes directly on a function")

    @functools.wraps(build)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        # Imported here because every worker loads this module, and most never build anything.
        from .cache import fetch

        call = signature(build).bind(*args, **kwargs)
        call.apply_defaults()
        value: T = fetch(build, call)
        return value

    return cached

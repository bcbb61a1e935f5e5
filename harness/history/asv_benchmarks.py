"""Claims and benchmarks as functions that stock asv discovers and runs."""

import math
from collections.abc import Callable
from pathlib import Path

from harness.claims.collect import Suite, collect
from harness.claims.context import Settings
from harness.claims.declare import Benchmark
from harness.claims.spec import Spec
from harness.claims.suites import find_suites
from harness.runner.pool import Pool, default_jobs
from harness.runner.trial import try_claim
from harness.runner.worker import Launch

from .asv_names import asv_attributes, asv_name, scale_of

_TIMEOUT = 3600.0


def asv_benchmarks(project: Path) -> dict[str, Callable[[], object]]:
    """Pass the result to `globals().update` in a module of asv's benchmark folder.

    The suites are those in `project`'s suites/ folder, or the installed ones if it has none.
    """
    functions = {}
    for suite in find_suites(["all"], project):
        for item in collect(suite).values():
            function = _timer(item) if isinstance(item, Benchmark) else _tracker(item.spec, suite)
            name = asv_name(item.spec)
            vars(function).update(asv_attributes(item.spec), benchmark_name=name, timeout=_TIMEOUT)
            vars(function).update(pretty_source=item.spec.statement)
            functions["_".join(reversed(name.split(".")))] = function
    return functions


def _tracker(spec: Spec, suite: Suite) -> Callable[[], object]:
    def track() -> float:
        with Pool(Launch(_TIMEOUT), default_jobs()) as pool:
            result = try_claim(spec, suite, Settings(), pool.alone if spec.is_timing else pool.together)
        if result.verdict == "error":
            raise RuntimeError(result.reason)
        return (
            math.nan if result.value is None else scale_of(spec).apply(result.value)
        )  # asv reads NaN as skipped

    return track


def _timer(benchmark: Benchmark) -> Callable[[], object]:
    prepared: list[Callable[[], object]] = []

    def setup() -> None:
        if not prepared:
            prepared.append(benchmark())

    def time() -> object:
        return prepared[0]()

    vars(time).update(setup=setup)
    return time

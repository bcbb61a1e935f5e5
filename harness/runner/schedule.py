"""The order of a run: untimed claims in parallel, then timed ones with the machine to themselves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import count
from typing import Protocol

from harness.claims.collect import Suite
from harness.claims.context import Settings
from harness.claims.spec import Result, Sample, Spec

from .messages import Measure
from .trial import time_benchmark, try_claim


class Workers(Protocol):
    """A local pool or a cluster. `jobs` is how many claims it is given at once."""

    jobs: int

    def together(self, requests: Sequence[Measure]) -> list[Sample]: ...
    def alone(self, requests: Sequence[Measure]) -> list[Sample]: ...
    def rest(self) -> None: ...


def run_all(
    specs: Sequence[Spec], suites: Mapping[str, Suite], settings: Settings, pool: Workers
) -> Iterator[Result]:
    """Each result as soon as it is known."""
    trials = ThreadPoolExecutor(pool.jobs)
    try:
        untimed = _in_turns([spec for spec in specs if not spec.is_timing])
        pending = [
            trials.submit(try_claim, spec, suites[spec.suite], settings, pool.together) for spec in untimed
        ]
        for finished in as_completed(pending):
            yield finished.result()
    finally:
        # After an interrupt the trials end when the pool does, so waiting here would hang.
        trials.shutdown(wait=False, cancel_futures=True)
    pool.rest()
    for spec in specs:
        if spec.is_timing:
            trial = time_benchmark if spec.kind == "benchmark" else try_claim
            yield trial(spec, suites[spec.suite], settings, pool.alone)


def _in_turns(specs: Sequence[Spec]) -> list[Spec]:
    """One claim of each suite in turn. Neighbours in a suite share artifacts, so one would wait."""
    turns: dict[str, Iterator[int]] = defaultdict(count)
    return sorted(specs, key=lambda spec: next(turns[spec.suite]))

"""Paired timing of benchmarks on two sides.

One program runs a few percent faster or slower from one process to the next, so the unit of evidence is
a fresh pair of processes. Within a pair the sides take turns on one core, in random order, which cancels
whatever else the machine is doing.
"""

import math
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue
from statistics import fmean

from harness.claims.sequential import error_share, looks
from harness.claims.spec import Spec
from harness.results.changes import compare_timed_pairs, looks_worse
from harness.results.record import Comparison
from harness.runner.machine import usable_cores
from harness.runner.messages import TimeCalls
from harness.runner.pool import default_jobs
from harness.runner.timing import batch_size
from harness.runner.worker import Worker

from .sides import Question, Side

MAX_PAIRS = 160
_USUAL_PAIRS = 80  # beyond these, only what looks worse goes on
_TURNS = 4
_SECONDS_PER_TURNS = 0.2
_THREADED_ABOVE = 1.3  # processor time over wall time


class Unmeasured(Exception):
    """A side gave no value. `side` is 0 for the base and 1 for the head."""

    def __init__(self, side: int, reason: str) -> None:
        self.side, self.reason = side, reason

    def comparison(self, claim_id: str) -> Comparison:
        skipped = self.reason.startswith("skipped")
        note = self.reason if skipped else f"error at {('base', 'head')[self.side]}: {self.reason}"
        if "FileNotFoundError" in note:
            note += " (files that git ignores are copied only with --share)"
        return Comparison(
            id=claim_id, change="not comparable", note=note, error=self.side == 1 and not skipped
        )


@dataclass
class _Timing:
    spec: Spec
    calls: int = 1
    turns: int = 1
    threaded: bool = False
    pairs: list[tuple[float, float]] = field(default_factory=list)
    fault: Unmeasured | None = None


def compare_benchmarks(
    specs: Sequence[Spec],
    sides: tuple[Side, Side],
    question: Question,
    error: float,
    tell: Callable[[str], None],
) -> list[Comparison]:
    """`error` is each benchmark's own allowance. More pairs are timed only for what is undecided."""
    timings = [_Timing(spec) for spec in specs]
    with _pair(sides, question) as pair:
        for timing in timings:
            pair.calibrate(timing)
    results: dict[str, Comparison] = {}
    planned, deadline, done = looks(MAX_PAIRS), time.monotonic() + question.budget, 0
    undecided = [timing for timing in timings if not timing.fault]
    for size in planned:
        tell(f"timing {len(undecided)} benchmarks in {size} pairs of processes")
        started = time.monotonic()
        _time_pairs([t for t in undecided if not t.threaded], size - done, sides, question, pinned=True)
        _time_pairs([t for t in undecided if t.threaded], size - done, sides, question, pinned=False)
        for timing in undecided:
            if not timing.fault:
                results[timing.spec.id] = compare_timed_pairs(
                    timing.spec, timing.pairs, error * error_share(size, planned)
                )
        earlier = undecided
        undecided = [t for t in earlier if not t.fault and results[t.spec.id].change == "inconclusive"]
        if size >= _USUAL_PAIRS:
            undecided = [t for t in undecided if looks_worse(t.spec, results[t.spec.id])]
        next_look = (
            (time.monotonic() - started) * size / (size - done) * len(undecided) / max(len(earlier), 1)
        )
        done = size
        if not undecided or time.monotonic() + next_look > deadline:
            break
    for timing in undecided if done < MAX_PAIRS else ():
        results[timing.spec.id].note = "out of time; --budget gives more"
    return [t.fault.comparison(t.spec.id) if t.fault else results[t.spec.id] for t in timings]


def _time_pairs(
    timings: list[_Timing], count: int, sides: tuple[Side, Side], question: Question, *, pinned: bool
) -> None:
    """Single-threaded work runs one pair to a core. Threaded work gets the machine, one pair at a time."""
    cores = usable_cores()[: default_jobs()] if pinned and hasattr(os, "sched_setaffinity") else []
    free: SimpleQueue[int] = SimpleQueue()
    for core in cores:
        free.put(core)

    def take_a_core() -> None:
        if cores:
            os.sched_setaffinity(0, {free.get()})  # this thread's, which the workers that it starts inherit

    def one_pair(_: int) -> None:
        with _pair(sides, question) as pair:
            for timing in random.sample(timings, len(timings)):
                pair.time(timing)

    lanes = ThreadPoolExecutor(len(cores) or 1, initializer=take_a_core)
    try:
        list(lanes.map(one_pair, range(count if timings else 0)))
    finally:
        lanes.shutdown(wait=False, cancel_futures=True)


class _Pair:
    def __init__(self, sides: tuple[Side, Side], question: Question, stack: ExitStack) -> None:
        self._sides, self._question, self._stack = sides, question, stack
        self._workers: dict[int, Worker] = {}
        for side in random.sample((0, 1), 2):
            self._worker(side)

    def calibrate(self, timing: _Timing) -> None:
        """Find how many calls to time at once, and whether the benchmark uses threads."""
        try:
            first = min(self._call(side, timing)[0] for side in (1, 0))
            timing.calls = batch_size(first)
            walls, loads = zip(*(self._call(side, timing) for side in (1, 0, 1, 0)), strict=True)
        except Unmeasured as fault:
            timing.fault = fault
            return
        timing.calls = batch_size(math.sqrt(min(walls) * max(walls)))
        timing.turns = _TURNS if max(walls) * _TURNS < _SECONDS_PER_TURNS else 1
        timing.threaded = any(
            min(loads[s] / walls[s], loads[s + 2] / walls[s + 2]) > _THREADED_ABOVE for s in (0, 1)
        )

    def time(self, timing: _Timing) -> None:
        times: tuple[list[float], list[float]] = ([], [])
        try:
            for _ in range(0 if timing.fault else timing.turns):
                for side in random.sample((0, 1), 2):
                    times[side].append(self._call(side, timing)[0])
        except Unmeasured as fault:
            timing.fault = fault
        if not timing.fault:
            timing.pairs.append((_faster_half(times[0]), _faster_half(times[1])))

    def _call(self, side: int, timing: _Timing) -> tuple[float, float]:
        suite = self._sides[side].suites[timing.spec.suite]
        request = TimeCalls(suite, timing.spec.id, self._question.settings, timing.calls)
        try:
            return self._worker(side).ask(request, tuple[float, float])
        except ValueError as error:
            raise Unmeasured(side, str(error)) from None

    def _worker(self, side: int) -> Worker:
        if side not in self._workers or not self._workers[side].alive:
            self._workers[side] = self._stack.enter_context(self._sides[side].pool.worker(fresh=True))
        return self._workers[side]


def _faster_half(times: list[float]) -> float:
    """Their mean. A disturbance only ever adds time, and so does the first call after another process's."""
    return fmean(sorted(times)[: math.ceil(len(times) / 2)])


@contextmanager
def _pair(sides: tuple[Side, Side], question: Question) -> Iterator[_Pair]:
    with ExitStack() as stack:
        yield _Pair(sides, question, stack)

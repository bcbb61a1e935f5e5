"""A group of workers that start when needed and all end together."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self

from harness.claims.collect import Suite
from harness.claims.spec import Sample, Spec

from .machine import this_machine, usable_cores
from .messages import Describe, Measure
from .worker import Launch, Worker, WorkerLost


def default_jobs() -> int:
    """One worker per core, but few enough that each can load torch and a model."""
    return min(len(usable_cores()), 8)


class Pool:
    """Untimed work shares single-threaded workers, so that values do not depend on `jobs`."""

    def __init__(self, launch: Launch, jobs: int = 1) -> None:
        self.jobs = jobs
        self.launch = launch
        self._threads = ThreadPoolExecutor(jobs)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def warm(self) -> None:
        """Start a worker before it is needed."""
        with self.worker():
            pass

    def describe(self, suites: Sequence[Suite]) -> list[Spec]:
        """What the suites declare. A broken file is a ValueError with its line."""
        specs: list[Spec] = []
        with self.worker() as worker:
            for suite in suites:
                try:
                    specs += worker.ask(Describe(suite), list[Spec])
                except WorkerLost as error:
                    last = worker.output().strip().rpartition("\n")[2]
                    raise ValueError(f"{suite.path} could not be imported: {error}. {last}".strip()) from None
        return specs

    def together(self, requests: Sequence[Measure]) -> list[Sample]:
        """Measure in parallel."""
        if self._closed:
            raise CancelledError
        return list(self._threads.map(self.measure, requests))

    def alone(self, requests: Sequence[Measure]) -> list[Sample]:
        """Measure one at a time with every core, each in a new process, because processes differ in speed."""
        samples: list[Sample] = []
        for request in requests:
            samples.append(self.measure(request, fresh=True))
            samples[-1].machine = this_machine().kind
            if samples[-1].problem:
                break
        return samples

    def rest(self) -> None:
        """End the idle workers, to leave their memory and cores to timings."""
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.close()

    @contextmanager
    def worker(self, *, fresh: bool = False) -> Iterator[Worker]:
        """Borrow a worker. A `fresh` one is new, may use every core, and ends afterwards."""
        with self._lock:
            if self._closed:
                raise CancelledError
            reuse = self._idle and not fresh
            worker = self._idle.pop() if reuse else Worker(self.launch, one_thread=not fresh)
            self._busy.add(worker)
        keep = False
        try:
            yield worker
            keep = not fresh
        finally:
            with self._lock:
                self._busy.remove(worker)
                if keep and worker.alive and not self._closed:
                    self._idle.append(worker)
                else:
                    worker.close()
        if self._closed:  # what a killed worker gave is no result
            raise CancelledError

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
        self.rest()
        self._threads.shutdown(cancel_futures=True)

    def measure(self, request: Measure, *, fresh: bool = False) -> Sample:
        with self.worker(fresh=fresh) as worker:
            return worker.measure(request)

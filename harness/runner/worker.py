"""A worker process as its parent sees it: asked one thing at a time, watched, and ended whole."""

import contextlib
import os
import secrets
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import psutil

from harness.claims.notes import Notes
from harness.claims.spec import Sample

from .family import MARK, end_strays
from .messages import Measure, Reply, Request

ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON")}
_KEPT_OUTPUT_BYTES = 8000
_WATCH_SECONDS = 0.02
_WATCHES_PER_SEARCH = 25  # finding a worker's children means reading every process on the machine
_DEFAULT_MEMORY_SHARE = 0.8


class WorkerLost(ValueError):
    """The worker exited, crashed, or ran out of time or memory."""


@dataclass(frozen=True)
class Launch:
    """How to start a worker, and its limits: seconds for one request, and bytes with its children."""

    timeout: float
    command: Sequence[str] = (sys.executable, "-P", "-m", "harness.runner.serve")
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    memory: float | None = None


class Worker:
    """It leads a process group of its own, so that ending it also ends whatever a claim started."""

    def __init__(self, launch: Launch, *, one_thread: bool) -> None:
        self._timeout = launch.timeout
        self._memory_limit = launch.memory or _DEFAULT_MEMORY_SHARE * psutil.virtual_memory().total
        self._mark = secrets.token_hex(8)
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        (asked, ask), (answered, answer), (lifeline, held) = os.pipe(), os.pipe(), os.pipe()
        self._ask, self._answered, self._held = (
            os.fdopen(ask, "wb"),
            os.fdopen(answered, "rb"),
            os.fdopen(held, "wb"),
        )
        theirs = (asked, answer, lifeline)
        threads = ONE_THREAD if one_thread else {}
        self._process = psutil.Popen(
            [*launch.command, *map(str, theirs)],
            cwd=launch.folder,
            env={
                **threads,
                **os.environ,
                **launch.environment,
                MARK: self._mark,
                "PYTHONUNBUFFERED": "1",
                "PYTHONFAULTHANDLER": "1",
            },
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            pass_fds=theirs,
            start_new_session=True,
        )
        for descriptor in theirs:
            os.close(descriptor)
        self._poller = select.poll()
        self._poller.register(answered, select.POLLIN)
        self._children: list[psutil.Process] = []
        self._memory = self._peak_memory = 0
        self._measured = False
        self.alive = True

    def ask[T](self, request: Request, answer: type[T]) -> T:
        """The worker's answer. A refusal is a ValueError, and so is the loss of the worker."""
        self._output.seek(0)  # the worker shares this offset
        self._output.truncate()
        with contextlib.suppress(BrokenPipeError):  # found out below, with the reason
            self._ask.write(msgspec.json.encode(request) + b"\n")
            self._ask.flush()
        deadline, watches = time.monotonic() + self._timeout, 0
        while not self._poller.poll(_WATCH_SECONDS * 1000):
            if self._process.poll() is not None:  # a child of the claim holds the pipe open
                raise self._lost()
            watches += 1
            self._watch_memory(search=watches % _WATCHES_PER_SEARCH == 0)
            if time.monotonic() > deadline:
                self.kill()
                raise WorkerLost(f"timed out after {self._timeout:g} s; --timeout sets the limit")
        if not (line := self._answered.readline()):
            raise self._lost()
        generic: Any = Reply
        reply: Reply[T] = msgspec.json.decode(line, type=generic[answer])
        if reply.value is None:
            raise ValueError(reply.error)
        return reply.value

    def measure(self, request: Measure) -> Sample:
        """One sample, with the worker's peak memory meanwhile and, after an error, what it printed."""
        self._peak_memory, self._measured, start = 0, True, time.monotonic()
        try:
            sample = self.ask(request, Sample)
            self._watch_memory()
        except ValueError as error:
            sample = Sample(
                problem="error", reason=str(error), notes=Notes(), duration=time.monotonic() - start
            )
        sample.peak_memory = self._peak_memory
        if sample.problem == "error":
            sample.output = self.output()
        if (
            self._memory > self._memory_limit / 4
        ):  # what one claim left behind must not count against the next
            self.kill()
        return sample

    def output(self) -> str:
        """The end of what the worker printed during the latest request."""
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _KEPT_OUTPUT_BYTES))
        return self._output.read().decode(errors="replace")

    def kill(self) -> None:
        """End the process and its children. Safe from any thread."""
        if self.alive:
            self.alive = False
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        if self._measured:
            end_strays(self._mark, self._process.create_time())
        for file in (self._ask, self._answered, self._held, self._output):
            with contextlib.suppress(BrokenPipeError):
                file.close()

    def _watch_memory(self, *, search: bool = False) -> None:
        with contextlib.suppress(psutil.Error):
            if search:
                self._children = self._process.children(recursive=True)
            self._memory = self._process.memory_info().rss
        for child in self._children:
            with contextlib.suppress(psutil.Error):  # only its own pages: a fork shares the rest
                self._memory += child.memory_full_info().uss
        self._peak_memory = max(self._peak_memory, self._memory)
        if self._memory > self._memory_limit:
            self.kill()
            raise WorkerLost(
                f"used over {self._memory_limit / 1e9:.3g} GB of memory; --memory sets the limit"
            )

    def _lost(self) -> WorkerLost:
        with contextlib.suppress(psutil.TimeoutExpired):
            self._process.wait(1)
        self.kill()
        code = self._process.wait() or 0
        how = (
            f"was ended by a signal ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
        )
        return WorkerLost(f"the worker process {how}")

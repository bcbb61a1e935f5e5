"""A run's presence on one Dask worker: a copy of the project, and the same pool that a local run uses."""

import fcntl
import hashlib
import platform
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import distributed
import msgspec
from msgspec import structs

from harness.claims.collect import Suite
from harness.claims.notes import Notes
from harness.claims.spec import Sample
from harness.locations import cache_folder

from .bundle import Bundle, moved
from .machine import library_versions
from .messages import ListSources, Measure
from .pool import Pool
from .worker import Launch

_CANCEL_CHECK_SECONDS = 0.2


@dataclass(eq=False)
class Job:
    """What every task of one run shares. Dask keeps it on a worker for as long as the run wants it."""

    bundle: Bundle
    launch: Launch
    libraries: dict[str, str]


class _Outpost:
    def __init__(self, job: Job, scratch: str) -> None:
        _require_libraries(job.libraries)
        self.root = Path(tempfile.mkdtemp(prefix="harness-", dir=scratch)).resolve()
        self.pool = Pool(replace(job.launch, folder=moved(job.bundle.project, self.root)))
        self._unchecked = dict(job.bundle.sources)
        # Also when the client was killed, for then Dask drops the job.
        weakref.finalize(job, self.close)
        job.bundle.unpack(self.root)

    def measure(self, request: Measure, timed: bool) -> Sample:
        suite, settings = request.suite, request.settings
        here = structs.replace(suite, path=str(moved(suite.path, self.root)))
        self._require_sources(suite, here)
        text = settings.text and str(moved(settings.text, self.root))
        request = structs.replace(request, suite=here, settings=structs.replace(settings, text=text))
        with _turn(alone=timed):
            sample = self.pool.alone([request])[0] if timed else self.pool.measure(request)
        sample.reason, sample.output = (t.replace(str(self.root), "") for t in (sample.reason, sample.output))
        return sample

    def close(self) -> None:
        self.pool.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def _require_sources(self, suite: Suite, here: Suite) -> None:
        if (wanted := self._unchecked.get(suite)) is None:
            return
        with self.pool.worker() as worker:
            found = {
                name: digest for name, _, digest in worker.ask(ListSources(here), list[tuple[str, str, str]])
            }
        if other := sorted(name for name in wanted if found.get(name) != wanted[name]):
            raise ValueError(
                f"a Dask worker lacks {other[0]}, or has other code for it; install the same there"
            )
        self._unchecked.pop(suite, None)


_outposts: weakref.WeakKeyDictionary[Job, _Outpost] = weakref.WeakKeyDictionary()
_opening = threading.Lock()


def keep(job: Job) -> Job:
    """A task that only holds the job, so that it is sent once and survives the loss of a worker."""
    return job


def measure(job: Job, asked: bytes, timed: bool) -> bytes:
    """The task for one sample."""
    worker = distributed.get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    try:
        with _opening:
            if job not in _outposts:
                _outposts[job] = _Outpost(job, worker.local_directory)
        outpost = _outposts[job]
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(outpost.measure, msgspec.json.decode(asked, type=Measure), timed)
            # Dask cannot stop a task, so the task looks whether anyone still wants it.
            while wait([running], _CANCEL_CHECK_SECONDS).not_done:
                if state.state == "cancelled" or worker.status.name.startswith("clos"):
                    _outposts.pop(job, outpost).close()
            return msgspec.json.encode(running.result())
    except (ValueError, OSError) as error:
        return msgspec.json.encode(Sample(problem="error", reason=str(error), notes=Notes()))


def _require_libraries(wanted: dict[str, str]) -> None:
    """The record names one set of versions. Python's patch level and a build's tag may differ."""

    def release(name: str, version: str) -> str:
        return version.rpartition(".")[0] if name == "python" else version.partition("+")[0]

    for name, version in library_versions().items():
        if release(name, version) != release(name, wanted.get(name, version)):
            raise ValueError(f"a Dask worker has {name} {version}, but the run has {wanted[name]}")


@contextmanager
def _turn(*, alone: bool) -> Iterator[None]:
    """Keep a timing apart from every other sample on this host, whichever worker or run it belongs to."""
    folder = cache_folder() / "turns"
    folder.mkdir(parents=True, exist_ok=True)
    host = hashlib.sha256(platform.node().encode()).hexdigest()[:16]
    with (folder / f"{host}.queue").open("a+") as queue, (folder / host).open("a+") as room:
        fcntl.flock(queue, fcntl.LOCK_EX)  # so that a stream of untimed samples cannot starve a timing
        fcntl.flock(room, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        fcntl.flock(queue, fcntl.LOCK_UN)
        yield

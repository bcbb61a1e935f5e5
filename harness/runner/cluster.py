"""Measuring on a Dask cluster. Each sample is a task, which a worker hands to a pool of its own."""

import logging
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import msgspec

from harness.claims.notes import Notes
from harness.claims.spec import Sample

from .bundle import Bundle
from .machine import library_versions
from .messages import Measure
from .worker import Launch

try:
    import distributed
except ImportError:
    raise ValueError("--scheduler needs Dask: pip install 'claim-harness[dask]'") from None

from . import outpost

CONNECT_SECONDS = 5
CLAIMS_IN_FLIGHT = 64


class Cluster:
    """The pool's interface, over a scheduler."""

    def __init__(self, client: Any, address: str, job: outpost.Job) -> None:
        self.jobs = CLAIMS_IN_FLIGHT
        self._client, self._address = client, address
        self._job = client.submit(outpost.keep, job, pure=False)
        self._timers: list[str] = []
        self._submitting = threading.Lock()

    def together(self, requests: Sequence[Measure]) -> list[Sample]:
        return [self._sample(future) for future in [self._submit(r, timed=False) for r in requests]]

    def alone(self, requests: Sequence[Measure]) -> list[Sample]:
        """One at a time, and on one worker for as long as that lives."""
        samples: list[Sample] = []
        for request in requests:
            future = self._submit(request, timed=True, workers=self._timers or None)
            samples.append(self._sample(future))
            if samples[-1].problem:
                break
            self._timers = list(self._client.who_has([future]).get(future.key, ()))
        return samples

    def rest(self) -> None:
        """Idle processes on the workers use no core, so they can stay."""

    def _submit(self, request: Measure, *, timed: bool, workers: list[str] | None = None) -> Any:
        placement = {"workers": workers, "allow_other_workers": True} if workers else {}
        with self._submitting, self._connected():
            asked = msgspec.json.encode(request)
            return self._client.submit(outpost.measure, self._job, asked, timed, pure=False, **placement)

    def _sample(self, future: Any) -> Sample:
        try:
            with self._connected():
                return msgspec.json.decode(future.result(), type=Sample)
        except distributed.KilledWorker:
            return Sample(problem="error", reason="every Dask worker that ran it died", notes=Notes())

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            raise ValueError(f"a worker of {self._address} cannot run claims: {error}") from None
        except (CancelledError, OSError, RuntimeError, distributed.client.ClosedClientError) as error:
            cause = str(error).partition("\n")[0][:200] or type(error).__name__
            raise ValueError(
                f"the scheduler at {self._address} failed ({cause}). "
                "Finished claims are saved; add --resume to go on."
            ) from None


@contextmanager
def connect(address: str, bundle: Bundle, launch: Launch) -> Iterator[Cluster]:
    """A queue may take a while to start the first worker, so that gets as long as a sample does."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        # A client that is given a malformed address hangs when it is collected.
        distributed.comm.addressing.get_address_host(address)
    except ValueError as error:
        raise ValueError(f"--scheduler {address} is no address like tcp://HOST:8786: {error}") from None
    try:
        client = distributed.Client(
            address, timeout=CONNECT_SECONDS, set_as_default=False, name="claim-harness"
        )
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
            try:
                client.wait_for_workers(1, timeout=launch.timeout)
            except TimeoutError:
                raise ValueError(f"no worker joined {address} within {launch.timeout:g} s") from None
        yield Cluster(client, address, outpost.Job(bundle, launch, library_versions()))

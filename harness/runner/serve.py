"""The worker process: the only place where suites are imported and run."""

import hashlib
import math
import os
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import SupportsFloat

import msgspec

from harness.claims.collect import Suite, collect, module_name
from harness.claims.context import Invalid, Settings, Skipped, evaluating
from harness.claims.declare import Benchmark, Claim
from harness.claims.notes import clean_text
from harness.claims.spec import Sample

from . import reads
from .family import end_with_parent
from .messages import Describe, HashCode, ListSources, Measure, Reply, Request, TimeCalls
from .timing import race, time_calls

_ENGINE = str(Path(__file__).parents[1])


def measure(request: Measure) -> Sample:
    """One evaluation. Whatever the claim raises becomes part of the sample."""
    with evaluating(request.settings, detailed=request.detailed) as notes:
        sample, start = Sample(notes=notes), time.perf_counter()
        try:
            item = _declared(request.suite)[request.id]
            start = time.perf_counter()
            if isinstance(item, Benchmark):
                sample.value = race(alone=item())["alone"]
            else:
                sample.value = _number(item.measure(request.seed, request.control))
        except Skipped as reason:
            sample.problem, sample.reason = "skipped", clean_text(reason)
        except BaseException as error:
            sample.problem, sample.reason = "error", _explain(error)
        sample.duration = time.perf_counter() - start
        return sample


@cache
def _declared(suite: Suite) -> dict[str, Claim[...] | Benchmark]:
    with reads.listening():
        return collect(suite)


def _number(value: object) -> float:
    if not isinstance(value, SupportsFloat) or isinstance(value, str):
        raise TypeError(f"the claim returned {type(value).__name__}, not a number")
    if not math.isfinite(number := float(value)):
        raise ValueError(f"the claim returned {number}, not a finite number")
    return number


def _explain(error: BaseException) -> str:
    """One line for the report. The traceback goes to the output, without the engine's own frames."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename.startswith((f"{_ENGINE}/runner", f"{_ENGINE}/claims")):
        trace = trace.tb_next
    if trace:
        traceback.print_exception(type(error), error, trace, file=sys.__stderr__)
    kind = "validity check failed" if isinstance(error, Invalid) else type(error).__name__
    return clean_text(f"{kind}: {error}".removesuffix(": "))[:2000]


@lru_cache(maxsize=1)
def _prepared(suite: Suite, benchmark_id: str, settings: Settings) -> Callable[[], object]:
    item = _declared(suite)[benchmark_id]
    assert isinstance(item, Benchmark)
    with evaluating(settings, detailed=False):
        timed = item()
    timed()
    return timed


def _time(request: TimeCalls) -> tuple[float, float]:
    """Wall and processor seconds per call."""
    try:
        timed = _prepared(request.suite, request.id, request.settings)
        before = time.process_time()
        return time_calls(timed, request.calls), (time.process_time() - before) / request.calls
    except Skipped as reason:
        raise ValueError(f"skipped: {reason}") from None
    except BaseException as error:
        raise ValueError(_explain(error)) from None


def _answer(request: Request) -> object:
    match request:
        case Describe(suite):
            return [item.spec for item in _declared(suite).values()]
        case HashCode(suite):
            from .sources import source_hashes

            name = module_name(suite)
            return hashlib.sha256(repr(source_hashes([name], home=name)).encode()).hexdigest()
        case ListSources(suite):
            from .sources import source_files

            return source_files(module_name(suite))
        case Measure():
            return measure(request)
        case TimeCalls():
            return _time(request)


def main() -> None:
    """Answer requests on the inherited pipes until the parent closes them or dies."""
    asked, answers, lifeline = map(int, sys.argv[-3:])
    del sys.argv[1:]
    for descriptor in (asked, answers, lifeline):
        os.set_inheritable(descriptor, False)
    end_with_parent(lifeline)
    decoder, home = msgspec.json.Decoder(Request), Path.cwd()
    with os.fdopen(asked, "rb") as requests, os.fdopen(answers, "wb") as replies:
        for line in requests:
            try:
                reply = Reply(_answer(decoder.decode(line)))
            except ValueError as error:
                reply = Reply(error=clean_text(error))
            os.chdir(home)
            replies.write(msgspec.json.encode(reply) + b"\n")
            replies.flush()


if __name__ == "__main__":
    main()

"""One run from start to record: collect, measure, save as it goes, and apply the gate."""

import hashlib
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from harness.claims.collect import Suite
from harness.claims.context import Settings
from harness.claims.spec import ClaimResult, Result, Spec
from harness.claims.suites import find_suites, select
from harness.runner.cache import settings_key
from harness.runner.machine import library_versions, this_machine
from harness.runner.messages import HashCode
from harness.runner.pool import Pool
from harness.runner.schedule import Workers, run_all

from .baselines import find_baseline
from .gate import apply_gate
from .journal import Journal
from .plan import Plan
from .provenance import anonymous, checkout_state, portable
from .record import Record, Run
from .store import new_run_id, save

# Told what is still to be measured, out of how many, at the start and after each result.
Progress = Callable[[Sequence[str], int], None]


def run_plan(
    plan: Plan, pool: Pool, progress: Progress, render: Callable[[Record], dict[str, str]]
) -> tuple[Record, Path]:
    """The record, and the folder that holds it with the reports that `render` gives."""
    started, clock, project = datetime.now(UTC), time.monotonic(), Path.cwd()
    settings, run_id, before = plan.settings, new_run_id(started), checkout_state(project)
    suites = {suite.name: suite for suite in find_suites(plan.suites, project)}
    baseline = find_baseline(plan.baseline, settings.profile, list(suites.values()))
    selection = select(plan.suites, plan.patterns, project, baseline.claims)
    specs = selection.pick(pool.describe(list(suites.values())))
    specs = [spec for spec in specs if plan.benchmarks or spec.kind != "benchmark"]
    if not specs and not any(map(selection.covers, baseline.claims)):
        raise ValueError(f"no claim is selected in {', '.join(suites)}; benchmarks run with --benchmarks")
    if private := [spec.id for spec in specs if anonymous(spec.id) != spec.id]:
        raise ValueError(
            f"the id {private[0]} holds a path or a name of this machine, so no other could match it. "
            "Give `each` a mapping from labels to values."
        )

    journal = Journal(plan.store, run_id, _keys(specs, suites, settings, pool))
    done: dict[str, Result] = dict(journal.resumable()) if plan.resume else {}
    waiting = {spec.id: spec for spec in specs if spec.id not in done}
    with _workers(plan, [suites[name] for name in {spec.suite for spec in specs}], pool) as workers:
        progress(list(waiting), len(specs))
        for result in run_all(list(waiting.values()), suites, settings, workers):
            if isinstance(result, ClaimResult):
                result.reproduce = reproduce_command(result, suites[result.suite], settings)
                journal.add(anonymous(result))
            done[result.id] = result
            del waiting[result.id]
            progress(list(waiting), len(specs))

    results = [done[spec.id] for spec in specs]
    claims = [result for result in results if isinstance(result, ClaimResult)]
    run = Run(
        id=run_id,
        started=started.isoformat(timespec="milliseconds"),
        duration=time.monotonic() - clock,
        commit=before[0],
        dirty=before[1] or checkout_state(project) != before,
        profile=settings.profile,
        seed=settings.seed,
        device=settings.device,
        selection=selection,
        machine=this_machine(),
        libraries=library_versions(),
    )
    benchmarks = [result for result in results if result.kind == "benchmark"]
    gate = apply_gate(claims, benchmarks, baseline, selection, strict=plan.strict)
    record = anonymous(Record(schema_version=1, run=run, claims=claims, benchmarks=benchmarks, gate=gate))
    folder = save(plan.store, record, render(record))
    journal.finish(complete=gate.exit_code != 3)
    return record, folder


def reproduce_command(spec: Spec, suite: Suite, settings: Settings) -> str:
    by_name = suite.module or Path(suite.path).parent == Path("suites").resolve()
    words = ["harness", "run", "--suite", suite.name if by_name else portable(suite.path), "-k", spec.id]
    words += ["--benchmarks"] * (spec.kind == "benchmark")
    for name in Settings.__struct_fields__:
        value = "full" if name == "profile" and "full-only" in spec.marks else getattr(settings, name)
        if value != getattr(Settings(), name):
            words += [f"--{name}", portable(value) if name == "text" else str(value)]
    return shlex.join(words)


def _workers(plan: Plan, suites: Sequence[Suite], pool: Pool) -> AbstractContextManager[Workers]:
    if plan.scheduler is None:
        return nullcontext(pool)
    from harness.runner.bundle import pack
    from harness.runner.cluster import connect

    shared = [*plan.shared, *map(Path, filter(None, [plan.settings.text]))]
    return connect(plan.scheduler, pack(Path.cwd(), suites, shared, pool), pool.launch)


def _keys(specs: Sequence[Spec], suites: dict[str, Suite], settings: Settings, pool: Pool) -> dict[str, str]:
    with pool.worker() as worker:
        code = {name: worker.ask(HashCode(suites[name]), str) for name in {spec.suite for spec in specs}}
    shared = (settings_key(settings), this_machine().kind)
    return {spec.id: hashlib.sha256(repr((code[spec.suite], shared)).encode()).hexdigest() for spec in specs}

"""`harness run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import _options as options

if TYPE_CHECKING:
    from harness.results.plan import Plan
    from harness.results.record import Record


def run(
    suite: options.Suites = None,
    patterns: options.Patterns = None,
    profile: options.ProfileOption = "quick",
    out: options.Store = options.STORE,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The baseline, or a record, to gate on.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on any failing or inconclusive claim.")
    ] = False,
    as_json: options.AsJson = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Workers. Default: one per core, up to 8.")
    ] = None,
    timeout: options.Timeout = options.TIMEOUT,
    memory: Annotated[
        float | None,
        typer.Option(min=0.01, metavar="GB", help="The limit for one sample. Default: 80% of the machine's."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep what an interrupted run had finished.")
    ] = False,
    benchmarks: Annotated[bool, typer.Option("--benchmarks", help="Also time the benchmarks.")] = False,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    text: options.Text = None,
    encoding: options.Encoding = "utf-8",
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Measure on this Dask cluster, which you must trust."),
    ] = None,
    share: options.Shared = None,
) -> None:
    """Measure claims, store the record and its reports, and gate on the baseline."""
    from harness.results.plan import Plan

    settings = options.checked_settings(profile, seed, device, text, encoding)
    plan = Plan(
        suite or [],
        patterns or [],
        settings,
        out,
        baseline,
        strict,
        resume,
        benchmarks,
        scheduler,
        share or [],
    )
    record, _ = measure(plan, timeout, jobs, memory and memory * 1e9, as_json=as_json)
    raise typer.Exit(record.gate.exit_code)


def measure(
    plan: Plan,
    timeout: float,
    jobs: int | None = None,
    memory: float | None = None,
    *,
    as_json: bool = False,
) -> tuple[Record, Path]:
    from harness.runner.pool import Pool, default_jobs
    from harness.runner.worker import Launch

    with Pool(Launch(timeout, memory=memory), jobs or default_jobs()) as pool:
        pool.warm()  # the first worker starts up while the rest is imported
        from harness.reports import phrases, terminal
        from harness.reports.files import render_reports
        from harness.results.documents import to_json
        from harness.results.session import run_plan

        try:
            with terminal.progress_bar() as progress:
                record, folder = run_plan(plan, pool, progress, render_reports)
        except BaseException as stop:
            stop.add_note("Finished claims are saved; add --resume to go on.")
            raise

    console = terminal.console(stderr=as_json)
    if as_json:
        sys.stdout.buffer.write(to_json(record))
        sys.stdout.flush()
    else:
        terminal.print_record(console, record)
    terminal.say(console, f"{phrases.tally(record.claims)} in {record.run.duration:.1f} s. Reports: {folder}")
    terminal.say(console, record.gate.summary, "bold")
    return record, folder

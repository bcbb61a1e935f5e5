"""`harness show`."""

from pathlib import Path
from typing import Annotated

import typer

from . import _options as options


def show(
    claim_id: Annotated[str, typer.Argument(metavar="ID", help="As `harness list` prints it.")],
    run: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="A path or an id. Default: the latest with the claim."),
    ] = None,
    suite: options.Suites = None,
    out: options.Store = options.STORE,
) -> None:
    """Explain one claim: its statement, method, controls, latest result and evidence."""
    from harness.claims.context import Settings
    from harness.claims.spec import suite_of
    from harness.claims.suites import find_suites, unknown
    from harness.reports import phrases, terminal
    from harness.results.documents import read_record
    from harness.results.session import reproduce_command
    from harness.results.store import find_run, newest_first
    from harness.runner.pool import Pool
    from harness.runner.worker import Launch

    console = terminal.console()
    seen: list[str] = []
    timing = None
    for record in [read_record(find_run(out, run))] if run else newest_first(out):
        for claim in record.claims:
            seen.append(claim.id)
            if claim.id == claim_id and (run or claim.verdict != "skipped"):
                terminal.print_claim(console, claim, claim.reproduce)
                terminal.say(
                    console, f"Measured in run {record.run.id}, profile {record.run.profile}.", "dim"
                )
                return
        if timing is None and (found := [b for b in record.benchmarks if b.id == claim_id]):
            timing = f"Per call, in run {record.run.id}: {phrases.timing(found[0])}"
    if run and timing is None:
        raise unknown(f"id in {run}:", claim_id, seen)

    suites = {found.name: found for found in find_suites(suite or [], Path.cwd())}
    likely = [suites[name]] if (name := suite_of(claim_id)) in suites else list(suites.values())
    with Pool(Launch(options.TIMEOUT)) as pool:
        specs = {spec.id: spec for spec in pool.describe(likely)}
    if claim_id not in specs:
        raise unknown("id", claim_id, [*specs, *seen])
    terminal.print_claim(
        console, specs[claim_id], reproduce_command(specs[claim_id], suites[name], Settings())
    )
    terminal.say(console, timing or f"No run in {out} has measured it.", "" if timing else "dim")

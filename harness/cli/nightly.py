"""`harness nightly`."""

from pathlib import Path
from typing import Annotated

import typer

from . import _options as options


def nightly(
    suite: options.Suites = None,
    profile: options.ProfileOption = "quick",
    remote: Annotated[str, typer.Option(help="The remote that keeps the history.")] = "origin",
    branch: Annotated[
        str, typer.Option(help="Its branch for that. The first run creates it.")
    ] = "harness-history",
    markdown: options.MarkdownFile = None,
    share: options.Shared = None,
    out: options.Store = options.STORE,
) -> None:
    """Run the suites, push the run to the history branch, and compare with the last tracked commit."""
    from harness.claims.context import Settings
    from harness.history.branch import HistoryBranch
    from harness.history.repository import Repository
    from harness.reports import terminal
    from harness.results.documents import RECORD_NAME, skim_record
    from harness.results.plan import Plan
    from harness.results.provenance import checkout_state

    from .compare import compare
    from .history import history
    from .run import measure

    repository = Repository.around(Path.cwd())
    repository.require_history()
    head = repository.resolve("HEAD")
    if checkout_state(Path.cwd())[1]:
        raise ValueError(
            "there is uncommitted work, which stays out of the history. Commit or stash it first."
        )
    tracked = HistoryBranch(repository, remote, branch)
    ancestors = set(repository.git("rev-list", head).split())
    earlier = (skim_record(folder / RECORD_NAME).run for folder in reversed(tracked.fetch_into(out)))
    last = next((run.commit for run in earlier if run.profile == profile and run.commit in ancestors), None)

    record, folder = measure(Plan(suite or [], [], Settings(profile), out, benchmarks=True), options.TIMEOUT)
    tracked.add(folder)
    history(out)
    outcomes = {"the gate": int(record.gate.exit_code)}
    if last and last != head:
        try:
            compare(last, head, suite=suite, profile=profile, markdown=markdown, share=share)
        except typer.Exit as done:
            outcomes[f"the comparison with {last[:8]}"] = done.exit_code
    code = max(outcomes.values())
    parts = " and ".join(f"{what} gave {outcome}" for what, outcome in outcomes.items())
    terminal.say(terminal.console(), f"Exit {code}: {parts}. The run is on {remote}'s {branch}.", "bold")
    raise typer.Exit(code)

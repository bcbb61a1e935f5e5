"""`harness accept`."""

from pathlib import Path
from typing import Annotated

import typer

from . import _options as options


def accept(
    run: Annotated[
        Path | None, typer.Argument(help="A record, its folder or its id. Default: the latest run.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: baselines/<profile>.json.")
    ] = None,
    out: options.Store = options.STORE,
) -> None:
    """Make a run's results the baseline, and show what that changes."""
    from harness.reports import terminal
    from harness.reports.phrases import baseline_difference
    from harness.results import baselines
    from harness.results.documents import read_record, write_document
    from harness.results.store import find_run, newest_first

    record = read_record(find_run(out, run)) if run else next(newest_first(out), None)
    if record is None:
        raise ValueError(f"{out} holds no run to accept. Use `harness run` first.")
    profile = record.run.profile
    path = baseline or baselines.own_baseline(profile)
    if path.exists():
        earlier = baselines.read_baseline(path, profile, records=False)
    else:  # the new file takes the packaged one's place, so it must keep what that knew
        earlier = baselines.packaged(profile) if record.gate.baseline == baselines.PACKAGED else {}
    accepted = baselines.accept(record, earlier)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_document(path, accepted)

    console = terminal.console()
    if rows := baseline_difference(earlier, {claim.id: claim for claim in accepted.accepted}):
        terminal.print_table(console, "", ("claim", "was", "now"), rows)
    terminal.say(
        console, f"{path} holds {len(accepted.accepted)} results; run {record.run.id} changed {len(rows)}."
    )

"""`harness init`."""

from pathlib import Path
from typing import Annotated

import typer

from . import _options as options

SUITE = Path("suites/starter.py")


def init(
    install_from: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where CI gets Claim Harness. Default: where this copy came from."),
    ] = None,
) -> None:
    """Add a working suite, a baseline and a CI workflow to this folder. Nothing is overwritten."""
    from harness.claims.suites import own_suites
    from harness.reports import terminal
    from harness.results.baselines import own_baseline

    from ._starter import add_file, installed_from, template, workflow

    console = terminal.console()

    def add(path: Path, content: str) -> bool:
        added = add_file(path, content)
        terminal.say(console, f"{'Added' if added else 'Kept '} {path}")
        return added

    requirement = install_from or installed_from()
    workflow_file, workflow_text = workflow(Path.cwd(), requirement)
    if own_suites(Path.cwd()):
        terminal.say(console, f"Kept  {SUITE.parent}/, which has suites")
    elif add(SUITE, template("suite.py")) and not own_baseline("quick").exists():
        add(own_baseline("quick"), _accepted_run())
    if not options.STORE.exists():
        add(options.STORE / ".gitignore", "*\n")
    if add(workflow_file, workflow_text) and not requirement:
        terminal.say(
            console, "For CI, set the repository variable CLAIM_HARNESS to the git URL of Claim Harness."
        )
    accept = "" if own_baseline("quick").exists() else ", then `harness accept` to make the baseline"
    terminal.say(console, f"Next: `harness run`{accept}.", "bold")


def _accepted_run() -> str:
    import tempfile

    from harness.claims.context import Settings
    from harness.results.baselines import accept
    from harness.results.documents import to_json
    from harness.results.plan import Plan
    from harness.results.session import run_plan
    from harness.runner.pool import Pool
    from harness.runner.worker import Launch

    with tempfile.TemporaryDirectory() as store, Pool(Launch(options.TIMEOUT)) as pool:
        record, _ = run_plan(
            Plan([str(SUITE)], [], Settings(), Path(store)), pool, lambda *_: None, lambda _: {}
        )
    return to_json(accept(record, {})).decode()

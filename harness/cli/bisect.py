"""`harness bisect`."""

from pathlib import Path
from typing import Annotated

import typer

from . import _options as options

CONTEXT = options.TAKES_REFS


def bisect(
    good: Annotated[str, typer.Argument(help="A commit from before the change.")],
    bad: Annotated[str, typer.Argument(help="A later commit at which it is worse.")],
    claim_id: Annotated[str, typer.Option("-k", metavar="ID", help="One claim or benchmark.")],
    suite: options.Suites = None,
    profile: options.ProfileOption = "quick",
    share: options.Shared = None,
    budget: options.Budget = options.BUDGET,
    timeout: options.Timeout = options.TIMEOUT,
    seed: options.Seed = 0,
) -> None:
    """Name the first commit at which one claim or benchmark got worse."""
    from harness.claims.context import Settings
    from harness.claims.spec import suite_of
    from harness.history.bisection import first_worse
    from harness.history.repository import Repository
    from harness.history.sides import Question
    from harness.reports import terminal

    repository = Repository.around(Path.cwd())
    ends = repository.resolve(good), repository.resolve(bad)
    # Only its own suite is imported, so that a fault in another does not hide a commit.
    suites = suite or [suite_of(claim_id) if "." in claim_id and suite_of(claim_id).isidentifier() else "all"]
    question = Question(suites, [claim_id], Settings(profile, seed), timeout, budget, share or [])
    out, log = terminal.console(), terminal.console(stderr=True)
    suspects = first_worse(repository, *ends, question, lambda line: terminal.say(log, line))
    if len(suspects) == 1:
        terminal.say(out, suspects[0])
        terminal.say(out, f"Exit 0: {claim_id} first got worse at {repository.title(suspects[0])}", "bold")
        return
    for commit in suspects:
        terminal.say(out, f"suspect: {repository.title(commit)}")
    terminal.say(
        out,
        f"Exit 1: {claim_id} got worse at one of {len(suspects)} commits that cannot be told apart.",
        "bold",
    )
    raise typer.Exit(1)

"""`harness compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import _options as options

CONTEXT = options.TAKES_REFS


def compare(
    base: Annotated[str, typer.Argument(help="A commit, or a stored record.")],
    head: Annotated[str | None, typer.Argument(help="Likewise. Default: the working tree.")] = None,
    suite: options.Suites = None,
    patterns: options.Patterns = None,
    profile: options.ProfileOption = "quick",
    as_json: options.AsJson = False,
    markdown: options.MarkdownFile = None,
    share: options.Shared = None,
    budget: options.Budget = options.BUDGET,
    timeout: options.Timeout = options.TIMEOUT,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    text: options.Text = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Say whether anything got worse between two commits, or two stored runs."""
    from harness.history.compare import compare_commits, compare_records
    from harness.history.repository import Repository
    from harness.history.sides import Question
    from harness.reports import comparison, terminal
    from harness.reports.replacing import check_replaceable
    from harness.results.documents import RECORD_NAME, read_record, to_json

    if markdown:
        check_replaceable(markdown, "--markdown")
        if not markdown.parent.is_dir():
            raise ValueError(f"--markdown {markdown}: there is no folder {markdown.parent}")
    stored = [
        name for name in (base, head) if name and (name.endswith(".json") or Path(name, RECORD_NAME).exists())
    ]
    if len(stored) == 2:
        report = compare_records(
            read_record(Path(stored[0])), read_record(Path(stored[1])), suite or [], patterns or []
        )
    elif stored:
        other = head if stored == [base] else base
        raise ValueError(
            f"{stored[0]} is a stored record, which compares only with another, "
            f"and {other or 'the working tree'} is none. Give two, or give commits."
        )
    else:
        repository = Repository.around(Path.cwd())
        commits = repository.resolve(base), None if head is None else repository.resolve(head)
        settings = options.checked_settings(profile, seed, device, text, encoding)
        question = Question(suite or [], patterns or [], settings, timeout, budget, share or [])
        with terminal.status_line() as tell:
            report = compare_commits(repository, *commits, question, tell)

    console = terminal.console(stderr=as_json)
    if as_json:
        sys.stdout.buffer.write(to_json(report))
        sys.stdout.flush()
    else:
        comparison.print_comparison(console, report)
    if markdown:
        markdown.write_text(comparison.comparison_markdown(report), encoding="utf-8")
    terminal.say(console, f"{comparison.tally(report)}.")
    terminal.say(console, report.summary, "bold")
    raise typer.Exit(report.exit_code)

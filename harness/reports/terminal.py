"""Results at a terminal. Users' text is never read as markup."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from harness.claims.spec import ClaimResult, Spec
from harness.results.record import Record

from . import phrases
from .columns import lay_out
from .plain import printable

_COLOURS = {
    "pass": "green",
    "fail": "red",
    "fail (known)": "red",
    "inconclusive": "yellow",
    "skipped": "dim",
    "error": "bold magenta",
    "worse": "bold red",
    "better": "green",
}
_PIPE_WIDTH = 160


def console(*, stderr: bool = False) -> Console:
    # Left to itself, rich would keep bold and dim text under NO_COLOR.
    plain = bool(os.environ.get("NO_COLOR"))
    made = Console(
        stderr=stderr, color_system=None if plain else "auto", markup=False, emoji=False, highlight=False
    )
    if not made.file.isatty():
        made.width = _PIPE_WIDTH
    return made


def say(out: Console, text: str = "", style: str = "") -> None:
    """One line, unwrapped so that it can be copied and searched."""
    out.print(Text(printable(text), style), soft_wrap=True)


def print_table(out: Console, title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    def cell(text: str, style: str) -> Text:
        return Text(" ".join(printable(text).split()), style)

    if title:
        say(out, title, "bold")
    body = [[cell(text, _COLOURS.get(text, "")) for text in row] for row in rows]
    lines = lay_out(out, [cell(name, "bold") for name in header], body)
    out.print(Text("\n").join(lines), soft_wrap=True)
    say(out)


def _animates(out: Console) -> bool:
    """FORCE_COLOR colours a log, but must not fill it with the frames of a bar."""
    return out.file.isatty() and out.is_interactive and not out.no_color


@contextmanager
def progress_bar() -> Iterator[Callable[[Sequence[str], int], None]]:
    """A bar on standard error, shown only at a terminal."""
    out = console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    parts = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), label)
    with Progress(
        *parts, console=out, transient=True, disable=not _animates(out), refresh_per_second=2
    ) as bar:
        task = bar.add_task("collecting", total=None)

        def show(waiting: Sequence[str], total: int) -> None:
            next_up = printable(waiting[0]) if waiting else ""
            bar.update(task, total=total, completed=total - len(waiting), description=next_up)

        yield show


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """A spinner with a changing text on standard error, shown only at a terminal."""
    out = console(stderr=True)
    status = out.status("", refresh_per_second=2)
    with status if _animates(out) else nullcontext():
        yield lambda text: status.update(Text(printable(text)))


def print_record(out: Console, record: Record) -> None:
    verdicts = phrases.verdicts(record)
    for suite, claims in phrases.by_suite(record):
        rows = [
            (phrases.name(c), phrases.claimed(c), phrases.measured(c, c.target), verdicts[c.id])
            for c in claims
        ]
        print_table(out, suite, ("claim", "claimed", "measured [95% interval]", "verdict"), rows)
    if record.benchmarks:
        print_table(
            out, "", ("benchmark", "per call"), [(b.id, phrases.timing(b)) for b in record.benchmarks]
        )
    reasons: dict[str, list[str]] = {}
    for claim in record.claims:
        if claim.verdict in ("inconclusive", "skipped"):
            reasons.setdefault(f"{claim.verdict}, {claim.reason}", []).append(claim.id)
    for reason, ids in reasons.items():
        say(out, f"{', '.join(ids)}: {reason}", "dim")
    for finding in phrases.news(record):
        say(out, f"{finding.id}: {finding.status}: {finding.detail}", "red" if finding.blocks else "")


def print_claim(out: Console, spec: Spec, reproduce: str) -> None:
    say(out, spec.id, "bold")
    out.print(Text(printable(spec.statement)))
    say(out)
    labels = Column(style="bold", max_width=min(32, out.width // 3), overflow="fold")
    grid = Table.grid(labels, Column(overflow="fold"), padding=(0, 2))
    for label, text in phrases.facts(spec):
        grid.add_row(Text(printable(label)), Text(printable(text), _COLOURS.get(text, "")))
    out.print(grid)
    say(out)
    if isinstance(spec, ClaimResult):
        for title, header, rows in phrases.evidence_tables(spec):
            print_table(out, title, header, rows)
        if spec.output:
            say(out, spec.output)
    say(out, f"Reproduce: {reproduce}")

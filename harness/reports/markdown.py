"""A run as Markdown: the verdicts first, then each claim with its method and evidence."""

import re
from collections.abc import Iterable, Sequence

from tabulate import tabulate

from harness.claims.spec import ClaimResult
from harness.results.record import Record

from . import phrases
from .plain import printable

# An underscore inside a word is no markup, and ids are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|^[-+](?!\d)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape(text: str) -> str:
    """Users' text on one line, as text."""
    line = " ".join(printable(text).split())
    line = _MARKUP.sub(r"\\\g<0>", line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
    return _LIST_NUMBER.sub(r"\1\\\2", line)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[escape(cell) for cell in row] for row in rows]
    return tabulate(cells, [escape(name) for name in header], tablefmt="github", disable_numparse=True)


def render_markdown(record: Record) -> str:
    run, verdicts = record.run, phrases.verdicts(record)
    commit = phrases.commit(record)
    parts = [
        f"# Claim Harness: {phrases.tally(record.claims)}",
        escape(phrases.gate_summary(record)),
        escape(
            f"Profile {run.profile}, seed {run.seed}, {commit}. Started {run.started} on {run.machine.kind}."
        ),
    ]
    if sources := [(source, phrases.tally(claims)) for source, claims in phrases.by_source(record).items()]:
        parts.append(table(("Source", "Verdicts"), sources))
    if findings := [(found.id, found.status, found.detail) for found in phrases.news(record)]:
        parts += ["## Against the baseline", table(("Claim", "Finding", "Detail"), findings)]
    for suite, claims in phrases.by_suite(record):
        rows = [
            (phrases.name(c), c.statement, phrases.claimed(c), phrases.measured(c, c.target), verdicts[c.id])
            for c in claims
        ]
        parts += [
            f"## {escape(suite)}",
            table(("Claim", "Statement", "Claimed", "Measured", "Verdict"), rows),
        ]
    if record.benchmarks:
        rows_timed = [(result.id, phrases.timing(result)) for result in record.benchmarks]
        parts += ["## Benchmarks", table(("Benchmark", "Per call"), rows_timed)]
    parts += ["## Each claim", "Brackets hold 95% confidence intervals."]
    parts += [part for claim in record.claims for part in _claim(claim)]
    return "\n\n".join(parts) + "\n"


def _claim(claim: ClaimResult) -> list[str]:
    facts = "\n".join(f"- **{escape(label)}:** {escape(text)}" for label, text in phrases.facts(claim))
    parts = [f"### {escape(claim.id)}", escape(claim.statement), facts]
    for title, header, rows in phrases.evidence_tables(claim):
        parts += [f"#### {escape(title)}", table(header, rows)]
    return parts + [_code(text) for text in (claim.output, claim.reproduce) if text]


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text).rstrip()}\n{fence}"

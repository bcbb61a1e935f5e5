"""How every report words a number, a target and a verdict."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, cast

from harness.claims.notes import Cell, Curve, Table
from harness.claims.spec import ClaimResult, Control, Measured, Result, Spec, Verdict, name_of
from harness.claims.targets import Target
from harness.results.record import Finding, Record

# The verdicts in the order that reports list them, each with the words that head its claims.
OUTCOMES: dict[Verdict, str] = {
    "pass": "held",
    "fail": "failed",
    "inconclusive": "undecided",
    "skipped": "not run",
    "error": "ended in error",
}
_CURVE_POINTS_SHOWN = 12


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def number(value: Cell, target: Target | None = None) -> str:
    """Four digits, or as many as it takes to leave the value on its true side of the target's bounds."""
    if value is None or isinstance(value, str):
        return value or ""
    ordinary = abs(value) < 1e15
    if isinstance(value, int) or (ordinary and (value == int(value) or (abs(value) >= 1000 and not target))):
        return f"{round(value):,}"
    low, high = (target or Target()).ends
    for digits in range(max(4, len(f"{abs(value):.0f}") * ordinary), 18):
        shown = float(f"{value:.{digits}g}")
        if (shown < low, shown > high) == (value < low, value > high):
            break
    return f"{value:,.{digits}g}"


def duration(seconds: float) -> str:
    scale, unit = next(
        pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "ns")) if abs(seconds) >= pair[0]
    )
    return f"{seconds / (scale or 1e-9):.4g} {unit}"


def claimed(spec: Spec) -> str:
    return f"{spec.target} {spec.unit}".strip()


def measured(result: Result | Control, target: Target) -> str:
    if result.value is None:
        return "–"
    ends = ", ".join(number(end, target) for end in result.interval or ())
    return number(result.value, target) + (f" [{ends}]" if ends else "")


def name(spec: Spec) -> str:
    """The id without its suite, with the marks that qualify a verdict."""
    marks = [mark for mark in spec.marks if mark != "full-only"]
    return name_of(spec.id) + (f" ({', '.join(marks)})" if marks else "")


def verdicts(record: Record) -> dict[str, str]:
    """Each claim's verdict, with known failures marked."""
    known = {finding.id for finding in record.gate.findings if finding.status == "known failure"}
    return {claim.id: claim.verdict + " (known)" * (claim.id in known) for claim in record.claims}


def by_suite(record: Record) -> Iterator[tuple[str, list[ClaimResult]]]:
    return ((suite, list(claims)) for suite, claims in groupby(record.claims, lambda claim: claim.suite))


def by_source(record: Record) -> dict[str, list[ClaimResult]]:
    """Claims by the document that makes them: the source up to its first comma, or else the suite."""
    groups: dict[str, list[ClaimResult]] = {}
    for claim in record.claims:
        groups.setdefault(claim.source.partition(", ")[0].strip() or claim.suite, []).append(claim)
    return groups


def by_verdict(claims: Sequence[ClaimResult]) -> dict[Verdict, list[ClaimResult]]:
    """The verdicts that occur, each with its claims."""
    groups = {verdict: [claim for claim in claims if claim.verdict == verdict] for verdict in OUTCOMES}
    return {verdict: group for verdict, group in groups.items() if group}


def tally(claims: Sequence[ClaimResult]) -> str:
    counts = [f"{len(group)} {verdict}" for verdict, group in by_verdict(claims).items()]
    return ", ".join(counts) or "no claims"


def news(record: Record) -> list[Finding]:
    """What the gate found, without the failures that the baseline already holds."""
    return [finding for finding in record.gate.findings if finding.status != "known failure"]


def gate_summary(record: Record) -> str:
    """For documents, where the terminal's backticks would show as clutter."""
    return re.sub(r"`(harness \w+)`", r"“\1”", record.gate.summary)


def commit(record: Record) -> str:
    run = record.run
    return f"commit {run.commit[:12]}{' with uncommitted changes' * run.dirty}" if run.commit else "no commit"


def timing(result: Result) -> str:
    return result.reason if result.value is None else duration(result.value)


def baseline_difference(
    before: dict[str, Measured], after: dict[str, Measured]
) -> list[tuple[str, str, str]]:
    """The id, and what was and is accepted, for each entry that differs."""

    def entry(claim: Measured | None) -> str:
        return f"{claim.verdict} at {claim.value:.10g}" if claim and claim.value is not None else "–"

    changed = sorted(key for key in before | after if before.get(key) != after.get(key))
    return [(key, entry(before.get(key)), entry(after.get(key))) for key in changed]


def sampling(spec: Spec) -> str:
    return {
        "exact": "exact: one evaluation",
        "sampled": f"up to {spec.max_seeds} seeds, until the 95% interval decides",
        "timed": f"timed alone, in up to {spec.max_seeds} fresh processes, until the 95% interval decides",
        "benchmark": f"a benchmark: the median of {spec.max_seeds} fresh processes",
    }[spec.kind]


def samples(result: Result | Control, target: Target) -> str:
    # Semicolons, because a number may hold commas.
    return "; ".join(number(value, target) for value in result.samples)


def control(rerun: Control, target: Target) -> str:
    value = f" at {measured(rerun, target)}" * (rerun.value is not None)
    outcome = f"; got {rerun.verdict}{value}" if rerun.verdict else ""
    return f"with {rerun.arguments} it must {rerun.expected}{outcome}"


def side_values(result: Result) -> list[tuple[str, str]]:
    """The evidence that is one number or text."""
    plain = {key: item for key, item in result.evidence.items() if not isinstance(item, Table | Curve)}
    return [(key, number(item) or "–") for key, item in plain.items()]


def footnotes(result: Result) -> list[tuple[str, str]]:
    """The data that a result read, and what it cost."""
    lines = [("Data", f"{data} (SHA-256 {digest[:16]})") for data, digest in result.data.items()]
    cost = f"{duration(result.duration)}, {result.peak_memory / 1e6:,.0f} MB at peak"
    return lines + [("Cost", cost)] * (result.duration > 0)


def facts(spec: Spec) -> list[tuple[str, str]]:
    """What there is to say about one claim, as labelled lines. A result has more than a declaration."""
    lines = [("Source", spec.source), ("Method", spec.method), ("Sampling", sampling(spec))]
    lines += [("Marks", ", ".join(spec.marks)), ("Claimed", claimed(spec) * (spec.kind != "benchmark"))]
    if isinstance(spec, ClaimResult):
        lines += [
            ("Measured", measured(spec, spec.target)),
            ("Verdict", spec.verdict),
            ("Reason", spec.reason),
            ("Samples", samples(spec, spec.target) * (spec.kind != "exact")),
        ]
    lines += [("Control", control(rerun, spec.target)) for rerun in spec.controls]
    if isinstance(spec, ClaimResult):
        lines += side_values(spec) + footnotes(spec)
    return [(label, text) for label, text in lines if text]


def evidence_tables(result: Result) -> Iterator[TextTable]:
    return (text_table(key, item) for key, item in result.evidence.items() if isinstance(item, Table | Curve))


def text_table(title: str, item: Table | Curve) -> TextTable:
    """A table or a curve in text. A long curve is thinned, and its title says so."""
    if isinstance(item, Curve):
        rows = _side_by_side(item)
        last, steps = len(rows) - 1, _CURVE_POINTS_SHOWN - 1
        shown = [rows[last * step // steps] for step in range(steps + 1)] if last > steps else rows
        title = f"{title} ({item.y_label}{f', {len(shown)} of {len(rows):,} points' * (last > steps)})"
        item = Table([item.x_label, *item.series], shown)
    return TextTable(title, list(item.columns), [[number(cast(Cell, c)) for c in row] for row in item.rows])


def _side_by_side(curve: Curve) -> list[list[object]]:
    """A row for each x, with every series' y. An x that a series repeats gets another row."""
    rows: dict[tuple[object, int], list[object]] = {}
    for column, points in enumerate(curve.series.values(), start=1):
        seen: Counter[object] = Counter()
        for x, y in points:
            rows.setdefault((x, seen[x]), [x] + [None] * len(curve.series))[column] = y
            seen[x] += 1
    numeric = all(isinstance(x, int | float) for x, _ in rows)
    return sorted(rows.values(), key=lambda row: cast(float, row[0])) if numeric else list(rows.values())

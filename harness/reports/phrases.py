"""How every report words a number, a target and a verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import cast

from harness.claims.notes import Cell, Curve, Table
from harness.claims.spec import ClaimResult, Control, Measured, Result, Spec
from harness.claims.targets import Target
from harness.results.record import Record

_CURVE_POINTS_SHOWN = 12


def number(value: Cell, target: Target | None = None) -> str:
    """Four digits, or as many as it takes to leave the value on its true side of the target's bounds."""
    if value is None or isinstance(value, str):
        return value or ""
    if abs(value) < 1e15 and (value == int(value) or (abs(value) >= 1000 and target is None)):
        return f"{round(value):,}"
    low, high = (target or Target()).ends
    for digits in range(max(4, len(f"{min(abs(value), 1e15):.0f}")), 18):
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
    return spec.id.rpartition(".")[2] + (f" ({', '.join(marks)})" if marks else "")


def verdicts(record: Record) -> dict[str, str]:
    """Each claim's verdict, with known failures marked."""
    known = {finding.id for finding in record.gate.findings if finding.status == "known failure"}
    return {claim.id: claim.verdict + " (known)" * (claim.id in known) for claim in record.claims}


def by_suite(record: Record) -> Iterator[tuple[str, list[ClaimResult]]]:
    return ((suite, list(claims)) for suite, claims in groupby(record.claims, lambda claim: claim.suite))


def tally(claims: Sequence[ClaimResult]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    order = ("pass", "fail", "inconclusive", "skipped", "error")
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in order if counts[verdict]) or "no claims"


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


def facts(spec: Spec) -> list[tuple[str, str]]:
    """What there is to say about one claim, as labelled lines. A result has more than a declaration."""
    sampling = {
        "exact": "exact: one evaluation",
        "sampled": f"up to {spec.max_seeds} seeds, until the 95% interval decides",
        "timed": f"timed alone, in up to {spec.max_seeds} fresh processes, until the 95% interval decides",
        "benchmark": f"a benchmark: the median of {spec.max_seeds} fresh processes",
    }
    lines = [("Source", spec.source), ("Method", spec.method), ("Sampling", sampling[spec.kind])]
    lines += [("Marks", ", ".join(spec.marks)), ("Claimed", claimed(spec) * (spec.kind != "benchmark"))]
    if isinstance(spec, ClaimResult):
        lines += [
            ("Measured", measured(spec, spec.target)),
            ("Verdict", spec.verdict),
            ("Reason", spec.reason),
        ]
        lines += [("Samples", ", ".join(number(value) for value in spec.samples if spec.kind != "exact"))]
    for control in spec.controls:
        outcome = f"; got {control.verdict} at {measured(control, spec.target)}" if control.verdict else ""
        lines.append(("Control", f"with {control.arguments} it must {control.expected}{outcome}"))
    if isinstance(spec, ClaimResult):
        lines += [
            (key, number(item)) for key, item in spec.evidence.items() if not isinstance(item, Table | Curve)
        ]
        lines += [("Data", f"{data} (SHA-256 {digest[:16]})") for data, digest in spec.data.items()]
        lines += [
            (
                "Cost",
                f"{duration(spec.duration)}, {spec.peak_memory / 1e6:,.0f} MB at peak" * (spec.duration > 0),
            )
        ]
    return [(label, text) for label, text in lines if text]


def evidence_tables(result: Result) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    """Each table or curve as a title, a header and rows of text. Long curves are thinned."""
    for title, item in result.evidence.items():
        if isinstance(item, Curve):
            lines = {label: dict(points) for label, points in item.series.items()}
            xs = list(dict.fromkeys(x for line in lines.values() for x in line))
            xs = xs[::-1][:: len(xs) // _CURVE_POINTS_SHOWN + 1][::-1]
            title = f"{title} ({item.y_label})"
            item = Table([item.x_label, *lines], [[x, *(line.get(x) for line in lines.values())] for x in xs])
        if isinstance(item, Table):
            yield title, list(item.columns), [[number(cast(Cell, cell)) for cell in row] for row in item.rows]

"""A comparison at the terminal, and as Markdown short enough for a pull-request comment."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from harness.results.record import Comparison, ComparisonReport

from . import markdown, phrases, terminal

HEADER = ("id", "base", "head", "difference [interval]", "change", "note")
_ORDER = ("worse", "better", "inconclusive", "not comparable", "same")
_COMMENT_CHARACTERS = 60_000  # GitHub takes 65,536


def print_comparison(out: Console, report: ComparisonReport) -> None:
    notable, routine = _split(report.comparisons)
    if shown := notable + [comparison for comparison in routine if comparison.change == "same"]:
        terminal.print_table(out, f"{report.base} → {report.head}", HEADER, map(row, shown))


def comparison_markdown(report: ComparisonReport) -> str:
    notable, routine = _split(report.comparisons)
    parts = [
        f"### Claim Harness: {tally(report)}",
        markdown.escape(f"{report.base} → {report.head}. {report.summary}"),
    ]
    room = _COMMENT_CHARACTERS - sum(map(len, parts))
    if notable:
        parts.append(_fitted(notable, room - 1000))
    if routine:
        folded = _fitted(routine, _COMMENT_CHARACTERS - sum(map(len, parts)))
        parts.append(
            f"<details><summary>{len(routine)} unchanged or skipped</summary>\n\n{folded}\n\n</details>"
        )
    return "\n\n".join(parts) + "\n"


def tally(report: ComparisonReport) -> str:
    counts = Counter("skipped" if _skipped(item) else item.change for item in report.comparisons)
    return ", ".join(f"{counts[change]} {change}" for change in (*_ORDER, "skipped") if counts[change])


def row(comparison: Comparison) -> tuple[str, ...]:
    def amount(value: float | None) -> str:
        if value is None:
            return "–"
        return (
            phrases.duration(value)
            if comparison.unit == "seconds"
            else f"{phrases.number(value)} {comparison.unit}"
        )

    def shift(value: float) -> str:
        return (
            f"{value / abs(comparison.base):+.1%}"
            if comparison.ratio and comparison.base
            else f"{value:+.4g}"
        )

    difference = "–" if comparison.difference is None else shift(comparison.difference)
    if comparison.interval and comparison.interval[0] != comparison.interval[1]:
        difference += f" [{', '.join(map(shift, comparison.interval))}]"
    values = (amount(comparison.base).strip(), amount(comparison.head).strip())
    return (
        comparison.id,
        *values,
        difference,
        "error" if comparison.error else comparison.change,
        comparison.note[:300],
    )


def _skipped(comparison: Comparison) -> bool:
    return comparison.note.startswith("skipped: runs with")


def _split(comparisons: Sequence[Comparison]) -> tuple[list[Comparison], list[Comparison]]:
    """What a reader must see, worst first, and the rest."""
    notable: list[Comparison] = []
    routine: list[Comparison] = []
    for item in sorted(comparisons, key=lambda item: (not item.error, _ORDER.index(item.change))):
        (routine if _skipped(item) or (item.change == "same" and not item.note) else notable).append(item)
    return notable, routine


def _fitted(comparisons: Sequence[Comparison], room: int) -> str:
    count = len(comparisons)
    while len(text := markdown.table(HEADER, map(row, comparisons[:count]))) > room and count:
        count = count * 3 // 4
    return text + f"\n\nAnd {len(comparisons) - count} more; `--json` has them all." * (
        count < len(comparisons)
    )

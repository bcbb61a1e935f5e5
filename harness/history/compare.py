"""Comparing two commits by measuring both, or two stored runs."""

import random
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from harness.claims.sequential import error_share, looks
from harness.claims.spec import Spec
from harness.claims.suites import Selection, unknown
from harness.results.changes import ERROR, REDEFINED, compare_paired, compare_stored, mismatch
from harness.results.gate import fault, name_some
from harness.results.provenance import anonymous
from harness.results.record import Comparison, ComparisonReport, Record
from harness.runner.trial import Arm, NoValue

from .pairing import Unmeasured, compare_benchmarks
from .repository import Repository
from .sides import Question, Side, label, open_sides, selected_ids

Tell = Callable[[str], None]


def compare_commits(
    repository: Repository, base: str, head: str | None, question: Question, tell: Tell
) -> ComparisonReport:
    tell("copying both sides")
    with open_sides(repository, base, head, question) as sides:
        ids = selected_ids(*sides, question.patterns)
        comparisons = compare_sides(sides, ids, question, tell)
    return _report(label(base), label(head), comparisons)


def compare_sides(
    sides: tuple[Side, Side], ids: Sequence[str], question: Question, tell: Tell
) -> list[Comparison]:
    before, after = sides[0].specs, sides[1].specs
    results = {comparison.id: comparison for comparison in _one_sided(ids, before, after)}
    for key in ids:
        if key not in results and before[key].protocol != after[key].protocol:
            results[key] = Comparison(id=key, change="not comparable", note=REDEFINED)
    specs = [after[key] for key in ids if key not in results]
    runnable = [
        spec for spec in specs if "full-only" not in spec.marks or question.settings.profile == "full"
    ]
    error = ERROR / max(sum(spec.kind != "exact" for spec in runnable), 1)

    def compare(spec: Spec) -> None:
        tell(f"measuring {spec.id}")
        results[spec.id] = _compare_claim(spec, sides, question, error)

    trials = ThreadPoolExecutor(sides[0].pool.jobs)
    try:
        list(trials.map(compare, [spec for spec in specs if not spec.is_timing]))
    finally:
        trials.shutdown(wait=False, cancel_futures=True)
    for side in sides:
        side.pool.rest()
    for spec in specs:
        if spec.kind == "timed":
            compare(spec)
    if benchmarks := [spec for spec in specs if spec.kind == "benchmark"]:
        results |= {
            result.id: result for result in compare_benchmarks(benchmarks, sides, question, error, tell)
        }
    for spec in specs:
        _note_edit(results[spec.id], before[spec.id], spec)
    return [results[key] for key in ids]


def compare_records(
    base: Record, head: Record, suites: Sequence[str], patterns: Sequence[str]
) -> ComparisonReport:
    if base.run.profile != head.run.profile:
        raise ValueError(f"a {base.run.profile} run cannot be compared with a {head.run.profile} one")
    before, after = ({result.id: result for result in (*run.claims, *run.benchmarks)} for run in (base, head))
    held = [*base.run.selection.suites, *head.run.selection.suites]
    names = held if "all" in suites else [Path(name).stem for name in suites] or held
    if missing := [name for name in names if name not in held]:
        raise unknown("suite in these runs:", missing[0], held)
    ids = [spec.id for spec in Selection(names, list(patterns)).pick(list((after | before).values()))]
    compared = compare_stored([(before[key], after[key]) for key in ids if key in before and key in after])
    for comparison in compared:
        _note_edit(comparison, before[comparison.id], after[comparison.id])
    compared = [
        Unmeasured(1, why).comparison(item.id)
        if item.id in after and (why := fault(after[item.id]))
        else item
        for item in compared + _one_sided(ids, before, after)
    ]
    return _report(f"run {base.run.id}", f"run {head.run.id}", compared)


def _compare_claim(spec: Spec, sides: tuple[Side, Side], question: Question, error: float) -> Comparison:
    """Both sides on the same seeds, until decided. A timed claim's sides take turns in random order."""
    arms = [
        Arm(
            spec,
            side.suites[spec.suite],
            question.settings,
            side.pool.alone if spec.is_timing else side.pool.together,
        )
        for side in sides
    ]
    planned = looks(spec.max_seeds)
    for size in planned:
        for count in range(len(arms[0].samples) + 1, size + 1) if spec.is_timing else [size]:
            for side in random.sample((0, 1), 2) if spec.is_timing else (1, 0):
                try:
                    arms[side].draw(count)
                except NoValue as stop:
                    skipped = "skipped: " * (stop.sample.problem == "skipped")
                    return Unmeasured(side, skipped + stop.sample.reason).comparison(spec.id)
        if why := mismatch(arms[0].result(0), arms[1].result(0)):
            return Comparison(id=spec.id, change="not comparable", note=why)
        comparison = compare_paired(spec, arms[0].values, arms[1].values, error * error_share(size, planned))
        if comparison.change != "inconclusive":
            break
    return comparison


def _one_sided(ids: Sequence[str], before: Collection[str], after: Collection[str]) -> list[Comparison]:
    return [
        Comparison(id=key, change="not comparable", note=f"only at {'base' if key in before else 'head'}")
        for key in ids
        if key not in before or key not in after
    ]


def _note_edit(comparison: Comparison, before: Spec, after: Spec) -> None:
    if before.definition != after.definition and before.protocol == after.protocol:
        comparison.note = "; ".join(filter(None, [comparison.note, "redefined: its own code was edited"]))


def _report(base: str, head: str, comparisons: list[Comparison]) -> ComparisonReport:
    if not comparisons:
        raise ValueError("nothing is selected: the suites hold no claim or benchmark")
    code: Literal[0, 1, 3] = 0
    undecided = sum(comparison.change == "inconclusive" for comparison in comparisons)
    summary = f"nothing is shown to be worse than at {base}" + f" ({undecided} inconclusive)" * (
        undecided > 0
    )
    if broken := [comparison.id for comparison in comparisons if comparison.error]:
        code, summary = 3, f"{name_some(broken)} ended in error at {head}"
    elif worse := [comparison.id for comparison in comparisons if comparison.change == "worse"]:
        code, summary = 1, f"{name_some(worse)} got worse since {base}"
    summary = f"Exit {code}: {summary}."
    return anonymous(
        ComparisonReport(
            schema_version=1, base=base, head=head, exit_code=code, summary=summary, comparisons=comparisons
        )
    )

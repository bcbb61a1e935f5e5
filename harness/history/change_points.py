"""The commits at which a series stepped."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from asv.step_detect import detect_steps
from msgspec.structs import replace

from harness.results.changes import classify, compare_stored
from harness.results.record import Comparison

from .series import Point, Series

# From a level of fewer points the detector cannot tell a step from noise.
_TRUSTED_LEVEL = 4


class ChangePoint(NamedTuple):
    """The step lies after the commit `before` and no later than `after`."""

    before: str
    after: str
    comparison: Comparison


def change_points(series: Series, on_branch: Collection[str]) -> list[ChangePoint]:
    """Steps beyond the claim's tolerance. asv's detector finds them in a noisy series."""
    commits = [commit for commit, p in series.points.items() if commit in on_branch and p.value is not None]
    points = [series.points[commit] for commit in commits]
    values = [point.value for point in points]
    if series.latest.kind == "exact" or len(values) < 2:
        levels = [(index, index + 1, value or 0.0) for index, value in enumerate(values)]
    else:
        levels = [step[:3] for step in detect_steps(values)]
    found = []
    for (first, end, old), (start, last, new) in pairwise(levels):
        comparison = classify(series.latest, old, new - old, (new - old, new - old), len(values))
        if comparison.change not in ("worse", "better"):
            continue
        long = min(end - first, last - start) >= _TRUSTED_LEVEL
        if long or _confirmed(series, points[end - 1], points[start]) == comparison.change:
            found.append(ChangePoint(commits[end - 1], commits[start], comparison))
    return found


def _confirmed(series: Series, before: Point, after: Point) -> str:
    """The change between two runs, by their own samples."""
    base, head = (
        replace(series.latest, value=p.value, samples=p.samples, seeds=p.seeds) for p in (before, after)
    )
    return compare_stored([(base, head)])[0].change

"""The commits at which a series stepped."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from asv.step_detect import detect_steps

from harness.results.changes import classify
from harness.results.record import Comparison

from .series import Series


class ChangePoint(NamedTuple):
    """The step lies after the commit `before` and no later than `after`."""

    before: str
    after: str
    comparison: Comparison


def change_points(series: Series, on_branch: Collection[str]) -> list[ChangePoint]:
    """Steps beyond the claim's tolerance. asv's detector finds them in a noisy series."""
    points = [
        (c, point.value) for c, point in series.points.items() if c in on_branch and point.value is not None
    ]
    values = [value for _, value in points]
    if series.latest.kind == "exact" or len(values) < 2:
        levels = [(index, index + 1, value) for index, value in enumerate(values)]
    else:
        levels = [step[:3] for step in detect_steps(values)]
    found = []
    for (_, end, old), (start, _, new) in pairwise(levels):
        comparison = classify(series.latest, old, new - old, (new - old, new - old), len(values))
        if comparison.change in ("worse", "better"):
            found.append(ChangePoint(points[end - 1][0], points[start][0], comparison))
    return found

"""The geometry of the HTML report's plots. Positions are percentages, so text keeps its size at any width."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeGuard

from harness.claims.notes import Curve
from harness.claims.spec import ClaimResult, Control

from .scales import Scale, Tick, fitted, linear

Point = tuple[float, float]

_NOT_FINITE = (None, "nan", "inf", "-inf")  # as the record spells them
_MOST_MARKERS = 12
_MOST_CATEGORIES_LABELLED = 6
_CATEGORY_ROOM = 42  # characters that their labels share
_COLUMNS = 300  # a longer line keeps only its extremes within each of this many stretches


class Row(NamedTuple):
    """The claim or one of its controls on a gauge. A sample is a position and a vertical offset in pixels."""

    result: ClaimResult | Control
    value: float | None
    interval: Point | None
    samples: list[Point]


class Gauge(NamedTuple):
    """Measurements against a target, which covers `band`. An open target reaches the edge."""

    scale: Scale
    band: Point
    bounds: list[float]
    rows: list[Row]


class Line(NamedTuple):
    name: str
    path: str
    markers: list[Point]


class Chart(NamedTuple):
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    x_log: bool
    y_log: bool
    lines: list[Line]
    left_out: int


def glance(claim: ClaimResult) -> Gauge:
    """The claim alone. It is drawn without ticks, so its scale is always linear."""
    return _gauge(claim, [claim], linear)


def gauge(claim: ClaimResult) -> Gauge:
    """The claim with its controls."""
    return _gauge(claim, [claim, *(control for control in claim.controls if control.samples)], fitted)


def _gauge(
    claim: ClaimResult, results: Sequence[ClaimResult | Control], fit: Callable[[Sequence[float]], Scale]
) -> Gauge:
    low, high = claim.target.low, claim.target.high
    bounds = {end for end in (low, high) if end is not None}
    values = [*bounds]
    for result in results:
        values += [v for v in (result.value, *(result.interval or ()), *result.samples) if v is not None]
    if len(set(values)) == 2:
        values.append(0)  # two points alone would look equally far apart in every claim
    scale = fit(values)
    rows = [
        Row(
            result,
            None if result.value is None else scale.place(result.value),
            result.interval and (scale.place(result.interval[0]), scale.place(result.interval[1])),
            # Staggered, so that equal samples do not hide each other.
            [
                (scale.place(v), i * 2 % 5 * 2.5)
                for i, v in enumerate(result.samples)
                if claim.kind != "exact"
            ],
        )
        for result in results
    ]
    band = (0 if low is None else scale.place(low), 100 if high is None else scale.place(high))
    return Gauge(scale, band, sorted(map(scale.place, bounds)), rows)


def chart(curve: Curve) -> Chart | None:
    """None if no point can be drawn. Text along x makes categories; a point that is not finite is a gap."""
    xs = [x for points in curve.series.values() for x, _ in points if x not in _NOT_FINITE]
    categories = [*dict.fromkeys(xs)] if any(isinstance(x, str) for x in xs) else []
    index = {category: number for number, category in enumerate(categories)}
    series = {
        name: [_point(index.get(x) if index else x, y) for x, y in points]
        for name, points in curve.series.items()
    }
    drawn = [point for points in series.values() for point in points if point]
    if not drawn:
        return None
    across = linear([0, len(index) - 1]) if index else fitted([x for x, _ in drawn])
    up = fitted([y for _, y in drawn])
    stride = math.ceil(len(index) / _MOST_CATEGORIES_LABELLED) or 1
    labelled = categories[::stride]
    named = [
        Tick(across.place(index[x]), _clipped(str(x), _CATEGORY_ROOM // len(labelled))) for x in labelled
    ]
    return Chart(
        named or across.ticks(),
        [Tick(round(100 - tick.at, 2), tick.label) for tick in up.ticks()],
        across.log,
        up.log,
        [_line(name, points, across, up, number) for number, (name, points) in enumerate(series.items())],
        sum(map(len, series.values())) - len(drawn),
    )


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _point(x: object, y: object) -> Point | None:
    return (float(x), float(y)) if _is_number(x) and _is_number(y) else None


def _is_number(cell: object) -> TypeGuard[float]:
    return isinstance(cell, int | float) and abs(cell) <= sys.float_info.max


def _line(name: str, points: Sequence[Point | None], across: Scale, up: Scale, number: int) -> Line:
    stretch = len(points) // _COLUMNS
    runs = [
        [(across.place(x), round(100 - up.place(y), 2)) for x, y in _extremes([*filter(None, run)], stretch)]
        for finite, run in groupby(points, bool)
        if finite
    ]
    path = "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in run) for run in runs)
    placed = [point for run in runs for point in run]
    stride = math.ceil(len(placed) / _MOST_MARKERS) or 1
    # Each series starts its markers elsewhere, so that lines which coincide can still be told apart.
    markers = placed[stride * number * 2 // 5 % stride :: stride]
    alone = [run[0] for run in runs if len(run) == 1]  # a path shows nothing of these
    return Line(name, path, [*dict.fromkeys(markers + alone)])


def _extremes(points: Sequence[Point], stretch: int) -> Iterator[Point]:
    """The ends, and the lowest and highest of each `stretch` points, so that thinning hides no spike."""
    kept = {0, len(points) - 1}
    for start in range(0, len(points), stretch or 1):
        places = range(start, min(start + (stretch or 1), len(points)))
        kept |= {pick(places, key=lambda place: points[place][1]) for pick in (min, max)}
    return (points[place] for place in sorted(kept))

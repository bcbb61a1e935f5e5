"""Stored runs as one series per claim, in the order of the commits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from harness.claims.spec import Result
from harness.results.record import Record

# An untimed value does not depend on the machine, so a CI fleet of mixed CPUs keeps one series.
ANY_MACHINE = "any"


class Key(NamedTuple):
    id: str
    profile: str
    machine: str


class Point(NamedTuple):
    value: float | None
    samples: list[float]
    seeds: list[int]
    started: datetime
    identity: tuple[str, tuple[tuple[str, str], ...]]


@dataclass
class Series:
    """One point per commit, from its latest run. `latest` is the newest result, whose definition holds."""

    latest: Result
    points: dict[str, Point] = field(default_factory=dict)


@dataclass
class History:
    series: dict[Key, Series]
    runs: int = 0
    dirty: int = 0
    foreign: int = 0
    outdated: int = 0


def gather(records: Iterable[Record], commits: dict[str, int]) -> History:
    """`commits` gives each known commit's position. Uncommitted work belongs to no commit and stays out."""
    history = History({})
    found: dict[Key, list[tuple[str, Point]]] = {}
    newest: dict[Key, tuple[tuple[bool, int, datetime], Result]] = {}
    for record in records:
        run = record.run
        if run.dirty or run.commit is None or run.commit not in commits:
            history.dirty += run.dirty
            history.foreign += not run.dirty
            continue
        history.runs += 1
        started = datetime.fromisoformat(run.started)
        skipped = {claim.id for claim in record.claims if claim.verdict == "skipped"}
        broken = {claim.id for claim in record.claims if claim.verdict == "error"}
        for result in (*record.claims, *record.benchmarks):
            if result.id in skipped:
                continue
            key = Key(result.id, run.profile, result.machine or ANY_MACHINE)
            value = None if result.id in broken else result.value
            point = Point(value, result.samples, result.seeds, started, _identity(result))
            found.setdefault(key, []).append((run.commit, point))
            rank = (point.value is not None, commits[run.commit], started)
            if key not in newest or rank > newest[key][0]:
                newest[key] = (rank, result)
    for key, points in found.items():
        series = history.series[key] = Series(newest[key][1])
        points.sort(key=lambda item: (commits[item[0]], item[1].value is not None, item[1].started))
        for commit, point in points:
            if point.value is None or point.identity == _identity(series.latest):
                series.points[commit] = point
            else:
                history.outdated += 1
    return history


def _identity(result: Result) -> tuple[str, tuple[tuple[str, str], ...]]:
    return result.protocol, tuple(sorted(result.data.items()))

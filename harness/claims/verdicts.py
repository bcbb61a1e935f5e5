"""From samples to a verdict."""

import math
from collections.abc import Callable, Sequence
from statistics import mean, stdev
from typing import NamedTuple

from .sequential import IDENTICAL_DECIDE_FROM, around, error_share, looks, mean_interval, too_alike
from .spec import Interval, Verdict
from .targets import Target

ERROR = 0.05
_MOST_SEEDS_ESTIMATED = 1_000_000


class Judgement(NamedTuple):
    verdict: Verdict
    value: float | None = None
    interval: Interval | None = None


def judge(values: Sequence[float], target: Target, cap: int) -> Judgement:
    """The verdict at one planned look. A `cap` of 1 means that the value is exact."""
    if cap == 1:
        return Judgement(_place((values[0], values[0]), target), values[0])
    interval = mean_interval(values, ERROR * error_share(len(values), looks(cap)))
    return Judgement(_place(interval, target), mean(values), interval)


def decide(draw: Callable[[int], Sequence[float]], target: Target, cap: int) -> Judgement:
    """Sample until decided. `draw(n)` gives the first n values."""
    for size in looks(cap):
        judgement = judge(draw(size), target, cap)
        if judgement.verdict != "inconclusive":
            break
    return judgement


def seeds_needed(values: Sequence[float], target: Target) -> int | None:
    """Roughly the cap that would decide, if the mean and spread stayed as seen; None if none would."""
    if too_alike(values):
        return IDENTICAL_DECIDE_FROM
    centre, spread, cap = mean(values), stdev(values), len(values)
    while (cap := math.ceil(cap * 1.1)) <= _MOST_SEEDS_ESTIMATED:
        interval = around(centre, spread / math.sqrt(cap), cap - 1, ERROR * error_share(cap, looks(cap)))
        if _place(interval, target) != "inconclusive":
            return cap
    return None


def _place(interval: Interval | None, target: Target) -> Verdict:
    if interval is None:
        return "inconclusive"
    low, high = target.ends
    if low <= interval[0] and interval[1] <= high:
        return "pass"
    return "fail" if interval[1] < low or interval[0] > high else "inconclusive"

"""Whether a claim or benchmark changed between two measurements, and in which direction."""

import math
from collections.abc import Sequence
from statistics import fmean, mean, median, stdev

from harness.claims.sequential import IDENTICAL_DECIDE_FROM, around, mean_interval
from harness.claims.spec import Interval, Measured, Result, Spec

from .record import Change, Comparison

# The chance of calling any unchanged claim of a whole set worse or better.
ERROR = 0.01
NOISY_TOLERANCE = 0.02
REDEFINED = "redefined: its unit, kind or version differs"


def classify(
    spec: Spec, base: float, difference: float, interval: Interval | None, samples: int
) -> Comparison:
    """Name a change, in the claim's own direction."""
    tolerance = spec.tolerance
    if tolerance is None:
        tolerance = max(1e-9 * abs(base), 1e-12) if spec.kind == "exact" else NOISY_TOLERANCE * abs(base)

    def harm(shift: float) -> float:
        if spec.better == "closer":
            return abs(base + shift - spec.target.centre) - abs(base - spec.target.centre)
        return shift if spec.better == "lower" else -shift

    change: Change = "inconclusive"
    if interval is not None:
        low, high = interval
        turning_point = min(max(spec.target.centre - base, low), high) if spec.better == "closer" else low
        if (low > 0 or high < 0) and abs(harm(difference)) > tolerance:
            change = "worse" if harm(difference) > 0 else "better"
        elif all(abs(harm(shift)) <= tolerance for shift in (low, high, turning_point)):
            change = "same"
    head = base + difference
    near_zero = base * head <= 0 or abs(base) <= tolerance
    return Comparison(
        id=spec.id,
        change=change,
        difference=difference,
        ratio=None if near_zero else head / base,
        interval=interval,
        base=base,
        head=head,
        unit=spec.unit,
        samples=samples,
    )


def looks_worse(spec: Spec, change: Comparison) -> bool:
    """Whether an undecided change would be `worse` if its estimate were the truth."""
    if change.change != "inconclusive" or change.base is None or (shift := change.difference) is None:
        return False
    return classify(spec, change.base, shift, (shift, shift), change.samples).change == "worse"


def compare_paired(spec: Spec, base: Sequence[float], head: Sequence[float], error: float) -> Comparison:
    """Compare values that were measured on the same seeds, or back to back."""
    differences = [after - before for before, after in zip(base, head, strict=True)]
    count, difference = len(base), mean(differences)
    interval: Interval | None
    if count == 1 or (len(set(base)) > 1 and not any(differences)):
        interval = (difference, difference)
    elif count >= IDENTICAL_DECIDE_FROM:
        interval = mean_interval(differences, error)
    else:
        # On a coarse scale a few differences can agree by luck. Their spread is taken as no less than
        # that of rounding both sides to the scale.
        spread = max(stdev(differences), _scale_step([*base, *head]) / math.sqrt(6))
        interval = around(difference, spread / math.sqrt(count), count - 1, error) if spread else None
    return classify(spec, mean(base), difference, interval, count)


def _scale_step(values: Sequence[float]) -> float:
    """The largest step that leads from each value to the others: 0.05 for accuracies on 20 examples."""
    step, rounding = 0.0, 1e-9 * max(map(abs, values))
    for value in values:
        gap = abs(value - values[0])
        while rounding < gap < math.inf:  # Euclid's algorithm
            step, gap = gap, abs(math.remainder(step, gap))
    return step


def compare_timed_pairs(spec: Spec, pairs: Sequence[tuple[float, float]], error: float) -> Comparison:
    """Compare seconds per call from pairs of processes, through the logarithms of their ratios."""
    base = median(before for before, _ in pairs)
    logs = [math.log(after / before) for before, after in pairs]
    ends = mean_interval(logs, error)
    interval = ends and (base * math.expm1(ends[0]), base * math.expm1(min(ends[1], 50)))
    return classify(spec, base, base * math.expm1(fmean(logs)), interval, len(pairs))


def compare_unpaired(spec: Spec, base: Sequence[float], head: Sequence[float], error: float) -> Comparison:
    """Compare independent samples, with Welch's interval."""
    difference, count = mean(head) - mean(base), min(len(base), len(head))
    interval = None
    if count > 1:
        parts = [(stdev(side) / math.sqrt(len(side)), len(side) - 1) for side in (base, head)]
        if total := math.hypot(*(part for part, _ in parts)):
            freedom = 1 / sum((part / total) ** 4 / degrees for part, degrees in parts)
            interval = around(difference, total, freedom, error)
        elif count >= IDENTICAL_DECIDE_FROM:
            interval = (difference, difference)
    return classify(spec, mean(base), difference, interval, count)


def mismatch(base: Measured | Result, head: Measured | Result) -> str:
    """Why two results cannot be compared; empty if they can."""
    if base.protocol != head.protocol:
        return REDEFINED
    if base.machine and head.machine and base.machine != head.machine:
        return f"timed on another kind of machine ({base.machine})"
    if base.value is not None and head.value is not None and base.data != head.data:
        names = sorted({name for name, _ in base.data.items() ^ head.data.items()})
        return f"measured on other data ({', '.join(names)})"
    return ""


def compare_stored(pairs: Sequence[tuple[Measured | Result, Result]]) -> list[Comparison]:
    """Compare finished measurements. The allowed error is split evenly over the noisy ones."""
    noisy = sum(head.kind != "exact" and head.value is not None for _, head in pairs)
    return [_compare_one(base, head, ERROR / max(noisy, 1)) for base, head in pairs]


def _compare_one(base: Measured | Result, head: Result, error: float) -> Comparison:
    missing = [
        side
        for side, result in (("base", base), ("head", head))
        if result.value is None or not result.samples
    ]
    if why := mismatch(base, head) or (missing and f"no value at {' or '.join(missing)}"):
        return Comparison(id=head.id, change="not comparable", base=base.value, head=head.value, note=why)
    if head.kind == "exact":
        assert base.value is not None and head.value is not None
        return compare_paired(head, [base.value], [head.value], error)
    before, after = (dict(zip(side.seeds, side.samples, strict=False)) for side in (base, head))
    shared = [seed for seed in before if seed in after]
    if head.is_timing or len(shared) < 2:
        return compare_unpaired(head, base.samples, head.samples, error)
    return compare_paired(head, [before[seed] for seed in shared], [after[seed] for seed in shared], error)

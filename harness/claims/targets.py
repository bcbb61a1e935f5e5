"""What a claim says its value is: a closed interval, possibly open on one side."""

import math
from decimal import Decimal
from numbers import Real
from typing import Literal

from msgspec import Struct

Better = Literal["higher", "lower", "closer"]


class Target(Struct, frozen=True):
    """The values from `low` to `high`, both included. A null end is unbounded."""

    low: float | None = None
    high: float | None = None

    @property
    def ends(self) -> tuple[float, float]:
        return (-math.inf if self.low is None else self.low, math.inf if self.high is None else self.high)

    @property
    def centre(self) -> float:
        return sum(self.ends) / 2

    @property
    def better(self) -> Better:
        return "lower" if self.low is None else "higher" if self.high is None else "closer"

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return f"≤ {_plain(self.ends[1])}" if self.low is None else f"≥ {_plain(self.low)}"
        if self.low == self.high:
            return f"= {_plain(self.low)}"
        margin = (Decimal(repr(self.high)) - Decimal(repr(self.low))) / 2
        return f"{_plain(self.centre)} ± {float(margin):.6g}"


def at_least(bound: float) -> Target:
    """`bound` or more. Lower is worse."""
    return Target(low=_finite(bound))


def at_most(bound: float) -> Target:
    """`bound` or less. Higher is worse."""
    return Target(high=_finite(bound))


def exactly(value: float) -> Target:
    """`value` and nothing else, with no allowance for rounding."""
    return about(value, margin=0)


def about(value: float, margin: float | None = None) -> Target:
    """Within `margin` of `value`; within a tenth of it by default. Further away is worse."""
    if margin is None and value == 0:
        raise ValueError("about(0) needs a margin")
    # Decimal, so that 0.7 ± 0.1 includes 0.8.
    centre = Decimal(repr(_finite(value)))
    width = abs(centre) / 10 if margin is None else Decimal(repr(_finite(margin)))
    if width < 0:
        raise ValueError(f"a margin cannot be negative, got {margin}")
    return Target(float(centre - width), float(centre + width))


def _finite(number: object) -> float:
    if not isinstance(number, Real) or not math.isfinite(number):
        raise ValueError(f"a target needs a finite number, got {number!r}")
    return float(number)


def _plain(number: float) -> str:
    return f"{number:,.15g}"

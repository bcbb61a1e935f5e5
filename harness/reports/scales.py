"""Axes: where a value lies on one, and the ticks that label it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

_MARGIN = 5.0  # percent of the axis, kept free at each end
_LOG_FROM = 30  # the least ratio of the largest value to the smallest
_BINS = 12
_MOST_TICKS = 6
_LABEL_ROOM = 30  # characters that fit along an axis on a phone


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class Scale:
    """`low` to `high`, which are powers of ten on a logarithmic scale. There, `zero` puts 0 at `low`."""

    low: float
    high: float
    log: bool = False
    zero: bool = False

    def place(self, value: float) -> float:
        """The position, in percent of the axis."""
        if self.log:
            value = math.log10(value) if value > 0 else self.low
        if self.low == self.high:
            return 50
        # Dividing first keeps the differences finite, whatever the values.
        size = max(abs(self.low), abs(self.high))
        share = (value / size - self.low / size) / (self.high / size - self.low / size)
        return round(_MARGIN + share * (100 - 2 * _MARGIN), 2)

    def ticks(self) -> list[Tick]:
        """Round values, as many as their labels leave room for."""
        for most in range(_MOST_TICKS, 1, -1):
            values = self._powers(most) if self.log else self._multiples(most)
            placed = (Tick(self.place(float(value)), _label(value)) for value in values)
            ticks = [tick for tick in placed if 0 <= tick.at <= 100]
            longest = max((len(tick.label) for tick in ticks), default=0)
            if len(ticks) <= most and len(ticks) * longest <= _LABEL_ROOM:
                break
        return ticks

    def _multiples(self, most: int) -> list[Decimal]:
        low, high = Decimal(repr(self.low)), Decimal(repr(self.high))
        if low == high:
            return [low]
        power = Decimal(10) ** ((high - low) / most).adjusted()
        step = next(power * n for n in (1, 2, 5, 10, 20) if (high - low) / (power * n) < most)
        return [step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)]

    def _powers(self, most: int) -> list[Decimal]:
        first = math.ceil(self.low + 0.5) if self.zero else math.floor(self.low)
        stride = math.ceil((self.high - self.low) / (most - 1))
        leads = (1, 3) if self.high - self.low < (most - 1) / 2 else (1,)
        powers = range(first + (stride - 1) * self.zero, math.ceil(self.high) + 1, stride)
        return [Decimal(0)] * self.zero + [Decimal(lead).scaleb(power) for power in powers for lead in leads]


def linear(values: Sequence[float]) -> Scale:
    return Scale(min(values), max(values))


def fitted(values: Sequence[float]) -> Scale:
    """Logarithmic if the values span decades and that spreads them out; evenly spaced steps stay linear."""
    plain = linear(values)
    smallest = min((value for value in values if value > 0), default=math.inf)
    if plain.low < 0 or plain.high < _LOG_FROM * smallest:
        return plain
    zero = plain.low == 0
    log = Scale(math.log10(smallest) - zero, math.log10(plain.high), log=True, zero=zero)
    distinct = set(values)
    return log if _crowd(log, distinct) <= _crowd(plain, distinct) else plain


def _crowd(scale: Scale, values: Iterable[float]) -> int:
    """How many values share the fullest stretch of the axis."""
    return max(Counter(int(scale.place(value) * _BINS / 100) for value in values).values())


def _label(value: Decimal) -> str:
    value = value.normalize()
    if value and not -4 <= value.adjusted() < 6:
        return f"{value:e}".replace("+", "")
    return f"{value:,f}"

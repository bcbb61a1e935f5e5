"""The arithmetic of rounding to a floating-point grid, on the bit patterns of float32 or float64 lanes.

A normal number is rounded by adding to the mantissa bits that will be dropped, so that a carry moves it up
a step. A subnormal one is scaled until the step is 1 and rounded to a whole number. Both are computed and
one is chosen: no branch depends on the data.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from .kernels import Task
from .lanes import Lanes, Run, where

if TYPE_CHECKING:
    from .floats import Format

Rounding = Literal["nearest", "ties-away", "toward-zero", "stochastic"]
FRACTION_BITS = {32: 23, 64: 52}
BIAS = {32: 127, 64: 1023}

# A format as constants of the lanes' width. Values are held as bit patterns, which order as integers do.
Plan = namedtuple(
    "Plan",
    [
        "mantissa_bits",
        "dropped",  # mantissa bits of the source that the format lacks
        "rebias",  # source exponent and mantissa, shortened, minus the code
        "normal",  # values below this take the subnormal path
        "per_step",  # the reciprocal of the subnormal step
        "step",
        "largest",
        "beyond",  # the step after the largest value, if the exponent went on
        "limit",  # inputs are clamped to this, which then rounds to the right code
        "overflow",  # the value that stands for anything beyond the largest
        "overflow_code",
        "nan_code",
        "sign_code",
        "sign_shift",
        "largest_code",
        "emax",
        "key",
        "second_key",
    ],
)


def read_plan(task: Task) -> list[Lanes]:
    return task.plan.leading(len(Plan._fields))


def make_plan(fmt: Format, width: int) -> NDArray[np.int64]:
    dropped = FRACTION_BITS[width] - fmt.mantissa_bits
    rebias = (BIAS[width] - fmt.bias) << fmt.mantissa_bits
    infinity = (2 * BIAS[width] + 1) << FRACTION_BITS[width]
    nan = infinity | 1 << (FRACTION_BITS[width] - 1)

    def pattern(value: float) -> int:
        return int(np.array(value, f"f{width // 8}").view(f"i{width // 8}"))

    if fmt.bias >= BIAS[width]:  # every subnormal of the format is subnormal in the source, or smaller
        normal, step = 0, 0.0
    elif fmt.subnormals:
        normal, step = pattern(2.0 ** (1 - fmt.bias)), fmt.smallest
    else:  # a step of zero flushes whatever does not round to the smallest value
        reach = {"nearest": (1 << dropped - 1) - 1, "ties-away": 1 << dropped - 1}.get(fmt.rounding, 0)
        normal, step = pattern(fmt.smallest) - reach, 0.0
    if fmt.bias > BIAS[width]:
        largest = beyond = infinity
    else:
        largest = pattern(fmt.max)
        beyond = min((fmt.largest_code + 1 + rebias) << dropped, infinity)
    clamps = fmt.saturate or fmt.specials == "none"
    keys = np.random.SeedSequence(fmt.seed).generate_state(2) if fmt.rounding == "stochastic" else (0, 0)
    plan = Plan(
        mantissa_bits=fmt.mantissa_bits,
        dropped=dropped,
        rebias=rebias,
        normal=normal,
        per_step=pattern(step and 1 / step),
        step=pattern(step),
        largest=largest,
        beyond=beyond,
        limit=largest if clamps or fmt.rounding == "toward-zero" else beyond,
        overflow=largest if clamps else infinity if fmt.specials == "ieee" else nan,
        overflow_code=fmt.largest_code + (not clamps),
        nan_code=fmt.nan_code or 0,
        sign_code=1 << fmt.bits - 1,
        sign_shift=width - fmt.bits,
        largest_code=fmt.largest_code,
        emax=(fmt.largest_code >> fmt.mantissa_bits) - fmt.bias,
        key=keys[0],
        second_key=keys[1],
    )
    return np.array(plan, np.int64)


class Grid:
    """A plan loaded into a kernel. `wide` means that the format's exponent range exceeds the lanes'."""

    def __init__(
        self, plan: Iterable[Lanes], width: int, rounding: Rounding, wide: bool, origin: Lanes
    ) -> None:
        self.plan = Plan(*(field.resize(width) for field in plan))
        self.width, self.rounding, self.wide, self._origin = width, rounding, wide, origin
        self.fraction_bits, self.bias = FRACTION_BITS[width], BIAS[width]
        self.magnitude_mask = (1 << width - 1) - 1
        self.infinity = (2 * self.bias + 1) << self.fraction_bits
        # From 2^fraction_bits up, floats are whole numbers and their low bits are that number.
        self._whole = self.plan.step.like((self.bias + self.fraction_bits) << self.fraction_bits)
        # A subnormal of the source is made normal by reading its bits as an integer, which multiplies it by
        # a power of two. The power is made even, since without a mantissa a tie goes to the even exponent.
        self._evening = 2.0 if width == 32 else 1.0
        self._lift = 150 if width == 32 else 1074

    def _nudge(self, run: Run) -> Lanes:
        """The fraction of a step added before truncating, in units of 2^-fraction_bits."""
        if self.rounding != "stochastic":
            return self._whole.like(1 << self.fraction_bits - 1 if self.rounding == "ties-away" else 0)
        # A keyed hash of the position, so that no split of the work changes a result.
        noise = (run.positions() + self._origin.resize(32)) * 0x9E3779B1 + self.plan.key.resize(32)
        noise = (noise ^ noise >> 16) * 0x21F0AAAD
        noise = (noise ^ noise >> 15 ^ self.plan.second_key.resize(32)) * 0x735A2D97
        return noise >> 9 if self.width == 32 else noise.resize(64) << 20

    def _carried(self, magnitude: Lanes, run: Run) -> Lanes:
        """A normal number whose kept bits are rounded. The dropped ones are left as they fall."""
        if self.rounding == "nearest":
            below_half = (magnitude.like(1) << self.plan.dropped - 1) - 1
            return magnitude + below_half + (magnitude >> self.plan.dropped & 1)
        return magnitude + (self._nudge(run) >> self.plan.mantissa_bits)

    def whole(self, steps: Lanes, run: Run) -> Lanes:
        """Floats that are not negative, rounded to whole numbers."""
        if self.rounding == "nearest":
            return steps.call("rint")
        below = steps.call("floor")
        if self.rounding == "toward-zero":
            return below
        needed = steps.like(2.0) - (self._nudge(run) | self.bias << self.fraction_bits).real
        return below + where(steps - below >= needed, steps.like(1.0), 0.0)

    def to_integer(self, whole: Lanes) -> Lanes:
        return (whole + self._whole.real).bits - self._whole

    def to_float(self, integer: Lanes) -> Lanes:
        return (integer | self._whole).real - self._whole.real

    def _rounded(self, magnitude: Lanes, run: Run) -> Lanes:
        """The nearest magnitude on a grid with no upper end."""
        kept = magnitude.like(-1) << self.plan.dropped
        if self.wide:
            small = magnitude < 1 << self.fraction_bits
            lifted = (self.to_float(magnitude) * self._evening).bits
            subnormal = self.to_integer((self._carried(lifted, run) & kept).real / self._evening)
        else:
            small = magnitude < self.plan.normal
            subnormal = (self.whole(magnitude.real * self.plan.per_step.real, run) * self.plan.step.real).bits
        return where(small, subnormal, self._carried(magnitude, run) & kept)

    def clamp_and_round(self, values: Lanes, run: Run) -> Lanes:
        """`round` for finite values and a format that saturates."""
        magnitude = values.bits & self.magnitude_mask
        return (self._rounded(magnitude.min(self.plan.largest), run) | values.bits ^ magnitude).real

    def round(self, values: Lanes, run: Run) -> Lanes:
        magnitude = values.bits & self.magnitude_mask
        result = self._rounded(magnitude.min(self.plan.limit), run)
        overflows = (
            magnitude.equals(self.infinity) if self.rounding == "toward-zero" else result > self.plan.largest
        )
        result = where(magnitude > self.infinity, magnitude, where(overflows, self.plan.overflow, result))
        return (result | values.bits ^ magnitude).real

    def encode(self, values: Lanes, run: Run) -> Lanes:
        plan, magnitude = self.plan, values.bits & self.magnitude_mask
        if self.wide:
            small = magnitude < 1 << self.fraction_bits
            normalised = where(small, (self.to_float(magnitude) * self._evening).bits, magnitude)
            rebias = where(
                small, plan.rebias + (magnitude.like(self._lift) << plan.mantissa_bits), plan.rebias
            )
            code = where(magnitude.equals(0), 0, (self._carried(normalised, run) >> plan.dropped) - rebias)
        else:
            clamped = magnitude.min(plan.limit)
            if self.rounding == "nearest":  # the addition rounds
                subnormal = clamped.real.call("fmuladd", plan.per_step.real, self._whole.real).bits
            else:
                subnormal = self.to_integer(self.whole(clamped.real * plan.per_step.real, run))
            normal = (self._carried(clamped, run) >> plan.dropped) - plan.rebias
            code = where(clamped < plan.normal, subnormal, normal)
        if self.wide or self.rounding == "toward-zero":
            code = where(magnitude.equals(self.infinity), plan.overflow_code, code)
        code = where(magnitude > self.infinity, plan.nan_code, code)
        return (code | values.bits.shift_right_signed(self.width - 1) & plan.sign_code).resize(16)

    def decode(self, codes: Lanes) -> Lanes:
        plan, codes = self.plan, codes.resize(self.width)
        code = codes & plan.sign_code - 1
        # The clamp is for the widest formats, whose exponents run past both ends of float64.
        shortened = code + plan.rebias
        if self.wide:
            shortened = shortened.max(0).min(code.like(self.infinity) >> plan.dropped)
        magnitude = shortened << plan.dropped
        magnitude = where(magnitude < plan.normal, (self.to_float(code) * plan.step.real).bits, magnitude)
        nan = self.infinity | 1 << self.fraction_bits - 1
        special = where(code.equals(plan.overflow_code), plan.overflow, nan)
        magnitude = where(code > plan.largest_code, special, magnitude)
        return (magnitude | (codes ^ code) << plan.sign_shift).real

    def overflows(self, values: Lanes, run: Run) -> Lanes:
        """Which finite values round past the largest one, whatever the policy then makes of them."""
        magnitude = values.bits & self.magnitude_mask
        return (self._rounded(magnitude, run) >= self.plan.beyond) & self.is_finite(values)

    def is_finite(self, values: Lanes) -> Lanes:
        return (values.bits & self.magnitude_mask) < self.infinity


def damage_flags(values: Lanes, rounded: Lanes, overflows: Lanes) -> Lanes:
    """1 where a value became zero, and 2 where it overflowed."""
    zeroed = (rounded.bits << 1).equals(0) & ((values.bits << 1).equals(0) ^ 1)
    return zeroed.resize(8) | overflows.resize(8) << 1

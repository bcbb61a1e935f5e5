"""The arithmetic of rounding to a floating-point grid, on lanes of float32 or float64.

Where the lanes have more exponents than the format, each value finds its step from its own exponent, held
at the lowest normal one, so subnormals need no second path. Where they do not, that arithmetic would
overflow, and the mantissa is rounded as an integer whose carry moves the exponent.
No branch depends on the data.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .kernels import Task
from .lanes import Lanes, Run, where

if TYPE_CHECKING:
    from .floats import Format

Rounding = Literal["nearest", "ties-away", "toward-zero", "stochastic"]
FRACTION_BITS = {32: 23, 64: 52}
BIAS = {32: 127, 64: 1023}


class Style(NamedTuple):
    """What a kernel is compiled for. The rest of a format reaches it at run time, as a Plan."""

    width: int
    rounding: Rounding
    exponents: Literal["fewer", "same", "more"]  # the format's, against the lanes'
    mantissa: bool
    subnormals: bool


class Plan[Number: (int, Lanes)](NamedTuple):
    """Constants of the lanes' width. Values are held as bit patterns."""

    mantissa_bits: Number
    dropped: Number  # mantissa bits of the lanes that the format lacks
    rebias: Number  # a value's pattern without the dropped bits, minus its code
    lowest: Number  # the lowest power of two with full precision
    smallest: Number
    largest: Number
    beyond: Number  # the step after the largest value, if the exponent went on
    limit: Number  # inputs are clamped to this, which then rounds to the right code
    overflow: Number  # the value that stands for anything beyond the largest
    overflow_code: Number
    nan_code: Number
    sign_code: Number
    sign_shift: Number
    largest_code: Number
    emax: Number
    key: Number


def read_plan(task: Task) -> list[Lanes]:
    return task.plan.leading(len(Plan._fields))


def make_plan(fmt: Format, width: int) -> tuple[Style, NDArray[np.int64]]:
    dropped = FRACTION_BITS[width] - fmt.mantissa_bits
    rebias = (BIAS[width] - fmt.bias) << fmt.mantissa_bits
    infinity = (2 * BIAS[width] + 1) << FRACTION_BITS[width]
    nan = infinity | 1 << (FRACTION_BITS[width] - 1)
    fewer, more = fmt.bias < BIAS[width], fmt.bias > BIAS[width]

    def pattern(value: float) -> int:
        return int(np.array(value, f"f{width // 8}").view(f"i{width // 8}"))

    largest = infinity if more else pattern(fmt.max)
    beyond = min((fmt.largest_code + 1 + rebias) << dropped, infinity)
    clamps = fmt.saturate or fmt.specials == "none"
    plan = Plan(
        mantissa_bits=fmt.mantissa_bits,
        dropped=dropped,
        rebias=rebias,
        lowest=pattern(2.0 ** (fmt.subnormals - fmt.bias)) if fewer else 0,
        smallest=pattern(fmt.smallest) if fewer else 0,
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
        key=np.random.SeedSequence(fmt.seed).generate_state(1)[0] if fmt.rounding == "stochastic" else 0,
    )
    exponents: Literal["fewer", "same", "more"] = "fewer" if fewer else "more" if more else "same"
    style = Style(width, fmt.rounding, exponents, fmt.mantissa_bits > 0, fmt.subnormals)
    return style, np.array(plan, np.int64)


class Grid:
    """A plan loaded into a kernel. `origin` is where the kernel's array starts in the caller's."""

    def __init__(self, style: Style, plan: Iterable[Lanes], origin: Lanes) -> None:
        self.style, self._origin = style, origin
        self.plan = Plan(*(field.resize(style.width) for field in plan))
        self.fraction_bits, self.bias = FRACTION_BITS[style.width], BIAS[style.width]
        self.magnitude_mask = (1 << style.width - 1) - 1
        self.infinity = (2 * self.bias + 1) << self.fraction_bits
        self.zero: Lanes = self.plan.dropped.like(0)
        # From 2^fraction_bits up, floats are whole numbers and their low bits are that number.
        self._integers = self.zero.like((self.bias + self.fraction_bits) << self.fraction_bits)
        # A subnormal of the lanes is made normal by reading its bits as an integer, which multiplies it by
        # a power of two. The power is made even, since without a mantissa a tie goes to the even exponent.
        self._evening, self._lift = (2.0, 150) if style.width == 32 else (1.0, 1074)

    def _to_integer(self, whole: Lanes) -> Lanes:
        return (whole + self._integers.real).bits - self._integers

    def _to_float(self, integer: Lanes) -> Lanes:
        return (integer | self._integers).real - self._integers.real

    def _nudge(self, run: Run) -> Lanes:
        """The fraction of a step added before truncating, in units of 2^-fraction_bits."""
        if self.style.rounding != "stochastic":
            return self.zero.like(1 << self.fraction_bits - 1 if self.style.rounding == "ties-away" else 0)
        # A hash of the seed and the position, so that no split of the work changes a result.
        first = (run.start + self._origin).resize(32) * 0x9E3779B1 + self.plan.key.resize(32)
        noise = first + run.offsets() * 0x9E3779B1
        # One round of mixing leaves positions at some distances correlated.
        for shift, multiplier in (16, 0x21F0AAAD), (15, 0x735A2D97):
            noise = (noise ^ noise >> shift) * multiplier
        return noise >> 9 if self.style.width == 32 else noise.resize(64) << 20

    def whole(self, steps: Lanes, run: Run) -> Lanes:
        """Floats that are not negative, rounded to whole numbers."""
        if self.style.rounding == "nearest":
            return steps.call("rint")
        below = steps.call("floor")
        if self.style.rounding == "toward-zero":
            return below
        needed = steps.like(2.0) - (self._nudge(run) | self.bias << self.fraction_bits).real
        return below + where(steps - below >= needed, steps.like(1.0), 0.0)

    def count(self, fixed_point: Lanes, run: Run) -> Lanes:
        """`whole` as integers and in fewer steps, for floats up to 127 that come times 2^fraction_bits."""
        return fixed_point.truncate() + self._nudge(run) >> self.fraction_bits

    def _power(self, magnitude: Lanes) -> Lanes:
        """The pattern of the power of two that sets a magnitude's step."""
        return (magnitude.bits & self.infinity).real.max(self.plan.lowest.real).bits

    def _in_steps(self, magnitude: Lanes, power: Lanes, shift: int = 0) -> Lanes:
        """A magnitude over its step, times 2^shift."""
        reciprocal = (self.plan.mantissa_bits + (2 * self.bias + shift) << self.fraction_bits) - power
        return magnitude * reciprocal.real

    def _step(self, power: Lanes) -> Lanes:
        return (power - (self.plan.mantissa_bits << self.fraction_bits)).real

    def _code_below(self, power: Lanes) -> Lanes:
        """A value's code, less its number of steps from zero."""
        return (power >> self.plan.dropped) - (self.plan.lowest >> self.plan.dropped)

    def _absorber(self, power: Lanes) -> Lanes:
        """The pattern of a float whose last place is the step, so that adding it rounds to nearest."""
        return power + (self.plan.dropped << self.fraction_bits)

    def _stepped(self, magnitude: Lanes, power: Lanes, run: Run) -> Lanes:
        if self.style.rounding == "nearest":
            # Without a mantissa, the parity of a code is that of its exponent.
            absorber = (self._absorber(power) + (0 if self.style.mantissa else self._code_below(power))).real
            rounded = magnitude + absorber - absorber
        else:
            rounded = self.whole(self._in_steps(magnitude, power), run) * self._step(power)
        return rounded if self.style.subnormals else where(rounded < self.plan.smallest.real, 0.0, rounded)

    def _carried(self, pattern: Lanes, run: Run) -> Lanes:
        """A pattern whose kept bits are rounded. The dropped ones are left as they fall."""
        if self.style.rounding == "nearest":
            below_half = (self.zero.like(1) << self.plan.dropped - 1) - 1
            return pattern + below_half + (pattern >> self.plan.dropped & 1)
        return pattern + (self._nudge(run) >> self.plan.mantissa_bits)

    def _lifted(self, pattern: Lanes) -> tuple[Lanes, Lanes]:
        """Which patterns are subnormal in the lanes, and those made normal."""
        return pattern < 1 << self.fraction_bits, (self._to_float(pattern) * self._evening).bits

    def _rounded(self, magnitude: Lanes, run: Run) -> Lanes:
        """A magnitude on the grid. One that overflows comes out above the largest value, and NaN as NaN."""
        if self.style.exponents == "fewer":
            highest = (self.plan.beyond & self.infinity).real
            return self._stepped(magnitude, self._power(magnitude).real.min(highest).bits, run)
        kept = self.zero.like(-1) << self.plan.dropped
        rounded = self._carried(magnitude.bits, run) & kept
        if self.style.exponents == "more":
            small, lifted = self._lifted(magnitude.bits)
            lowered = self._to_integer((self._carried(lifted, run) & kept).real / self._evening)
            rounded = where(small, lowered, rounded)
        return where(magnitude.bits > self.infinity, magnitude, rounded.real)

    def round(self, values: Lanes, run: Run) -> Lanes:
        magnitude, largest = values.call("fabs"), self.plan.largest.real
        rounded = self._rounded(magnitude, run)
        if self.style.rounding == "toward-zero":
            overflows, rounded = magnitude.equals(np.inf), where(rounded > largest, largest, rounded)
        else:
            overflows = rounded > largest
        return with_sign(where(overflows, self.plan.overflow.real, rounded), values)

    def clamp_and_round(self, values: Lanes, run: Run) -> Lanes:
        """A shorter `round`, for finite values and a small format that saturates."""
        magnitude = values.call("fabs").min(self.plan.largest.real)
        power = self._power(magnitude)
        if self.style.rounding == "nearest":
            return with_sign(self._stepped(magnitude, power, run), values)
        count = self.count(self._in_steps(magnitude, power, self.fraction_bits), run)
        return with_sign(count.to_float() * self._step(power), values)

    def _finite_code(self, magnitude: Lanes, run: Run) -> Lanes:
        """The code of a magnitude within the limit, in the low 16 bits."""
        plan, pattern = self.plan, magnitude.bits
        if self.style.exponents == "same":
            return self._carried(pattern, run) >> plan.dropped
        if self.style.exponents == "more":
            small, lifted = self._lifted(pattern)
            rebias = plan.rebias + where(small, self.zero.like(self._lift) << plan.mantissa_bits, 0)
            code = (self._carried(where(small, lifted, pattern), run) >> plan.dropped) - rebias
            return where(pattern.equals(0), 0, code)
        power = self._power(magnitude)
        if self.style.rounding == "nearest":
            code = (magnitude + (self._absorber(power) + self._code_below(power)).real).bits
        else:
            code = self._to_integer(self.whole(self._in_steps(magnitude, power), run))
            code += self._code_below(power)
        if self.style.subnormals:
            return code
        return ((code & 0xFFFF) - (self.zero.like(1) << plan.mantissa_bits)).max(0)

    def encode(self, values: Lanes, run: Run) -> Lanes:
        plan, pattern = self.plan, values.bits & self.magnitude_mask
        code = self._finite_code(pattern.min(plan.limit).real, run)
        if self.style.exponents == "more" or self.style.rounding == "toward-zero":
            code = where(pattern.equals(self.infinity), plan.overflow_code, code)
        code = where(pattern > self.infinity, plan.nan_code, code)
        return self._signed(code, values)

    def clamp_and_encode(self, values: Lanes, run: Run) -> Lanes:
        """A shorter `encode`, as `clamp_and_round` is. What is not finite gets the largest code."""
        magnitude = values.call("fabs").min(self.plan.largest.real)
        if self.style.rounding == "nearest":
            return self._signed(self._finite_code(magnitude, run), values)
        power = self._power(magnitude)
        count = self.count(self._in_steps(magnitude, power, self.fraction_bits), run)
        return self._signed(count + self._code_below(power), values)

    def _signed(self, code: Lanes, values: Lanes) -> Lanes:
        return (code | values.bits.shift_right_signed(self.style.width - 1) & self.plan.sign_code).resize(16)

    def decode(self, codes: Lanes) -> Lanes:
        plan, codes = self.plan, codes.resize(self.style.width)
        code = codes & plan.sign_code - 1
        shortened = code + plan.rebias
        if self.style.exponents == "more":
            shortened = shortened.max(0).min(self.zero.like(self.infinity) >> plan.dropped)
        pattern = shortened << plan.dropped
        if not self.style.subnormals:
            pattern = where(code.equals(0), 0, pattern)
        elif self.style.exponents == "fewer":
            pattern = where(pattern < plan.lowest, (self._to_float(code) * plan.smallest.real).bits, pattern)
        special = where(
            code.equals(plan.overflow_code), plan.overflow, self.infinity | 1 << self.fraction_bits - 1
        )
        return (where(code > plan.largest_code, special, pattern) | (codes ^ code) << plan.sign_shift).real

    def overflows(self, values: Lanes, run: Run) -> Lanes:
        """Which finite values round past the largest one, whatever the policy then makes of them."""
        return (self._rounded(values.call("fabs"), run) >= self.plan.beyond.real) & is_finite(values)


def is_finite(values: Lanes) -> Lanes:
    return values.call("fabs") < np.inf


def with_sign(magnitude: Lanes, model: Lanes) -> Lanes:
    return (magnitude.bits | model.bits & 1 << model.width - 1).real


def damage_flags(values: Lanes, rounded: Lanes, overflows: Lanes) -> Lanes:
    """1 where a value became zero, and 2 where it overflowed."""
    zeroed = rounded.equals(0.0) & (values.equals(0.0) ^ 1)
    return zeroed.resize(8) | overflows.resize(8) << 1

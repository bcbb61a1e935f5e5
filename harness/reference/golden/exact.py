"""Exact arithmetic in the field of numbers a + b√5, which holds φ."""

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

_ROOT_FIVE = Fraction(isqrt(5 * 10**200), 10**100)


@dataclass(frozen=True)
class Golden:
    """The number `rational + irrational·√5`. Nothing is rounded until `float()` is called."""

    rational: Fraction
    irrational: Fraction = Fraction(0)

    def __add__(self, other: Operand) -> Golden:
        other = _lift(other)
        return Golden(self.rational + other.rational, self.irrational + other.irrational)

    def __sub__(self, other: Operand) -> Golden:
        return self + _lift(other) * -1

    def __mul__(self, other: Operand) -> Golden:
        other = _lift(other)
        return Golden(
            self.rational * other.rational + 5 * self.irrational * other.irrational,
            self.rational * other.irrational + self.irrational * other.rational,
        )

    def __truediv__(self, other: Operand) -> Golden:
        other = _lift(other)
        norm = other.rational**2 - 5 * other.irrational**2
        return self * Golden(other.rational / norm, -other.irrational / norm)

    def __pow__(self, exponent: int) -> Golden:
        result = _lift(1)
        for _ in range(abs(exponent)):
            result = result * self if exponent > 0 else result / self
        return result

    def __float__(self) -> float:
        """The value, with √5 taken to 100 digits so that tiny differences keep theirs."""
        return float(self.rational + self.irrational * _ROOT_FIVE)


Operand = Golden | Fraction | int


def _lift(value: Operand) -> Golden:
    return value if isinstance(value, Golden) else Golden(Fraction(value))


EXACT_PHI = Golden(Fraction(1, 2), Fraction(1, 2))

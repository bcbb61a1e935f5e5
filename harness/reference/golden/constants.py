"""The constants that IGLA-GF16 derives from φ, computed from their definitions."""

import math
from typing import NamedTuple

PHI = (1 + math.sqrt(5)) / 2
ALPHA_PHI = PHI**-3 / 2

# The proposal's number. It calls this Fib(7), which is 13 in the indexing that it uses elsewhere.
WARMUP_STEPS = 21


class Sectors(NamedTuple):
    """One value for each group of weights that the proposal initialises differently."""

    gauge: float  # attention: queries, keys and values
    higgs: float  # attention: output projection
    lepton: float  # feed-forward
    cosmology: float  # embedding


SECTOR_DEVIATIONS = Sectors(*(ALPHA_PHI * PHI**-k for k in range(4)))


def fibonacci(n: int) -> int:
    """The nth Fibonacci number, with F(0) = 0 and F(1) = F(2) = 1."""
    if n < 0:
        raise ValueError(f"a Fibonacci index cannot be negative, got {n}")
    current, following = 0, 1
    for _ in range(n):
        current, following = following, current + following
    return current


def tau(total_steps: int) -> float:
    """The steps over which the φ schedule's learning rate falls by a factor of φ."""
    return total_steps / (27 * PHI)

"""The golden ratio: its constants, the Fibonacci numbers, and exact arithmetic with φ."""

from .constants import ALPHA_PHI, PHI, SECTOR_DEVIATIONS, WARMUP_STEPS, Sectors, fibonacci, tau
from .exact import EXACT_PHI, Golden

__all__ = [
    "ALPHA_PHI",
    "EXACT_PHI",
    "PHI",
    "SECTOR_DEVIATIONS",
    "WARMUP_STEPS",
    "Golden",
    "Sectors",
    "fibonacci",
    "tau",
]

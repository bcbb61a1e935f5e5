"""The proposal's constants, its update rules, and the settings that a board learns by."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from harness.reference.golden.constants import PHI

RATE = 1 / PHI
TAU = 10 / PHI
CORRECTION_FACTOR = PHI**2
THRESHOLD = PHI**-2
DIMENSIONS = round(1000 / PHI)
SHORT_TERM = int(TAU)


class Feedback(IntEnum):
    """The proposal's correctness signal, c."""

    CORRECTION = -1
    NEUTRAL = 0
    PRAISE = 1


class Factors(NamedTuple):
    """What multiplies the rate under each kind of feedback, in the order of c."""

    correction: float
    neutral: float
    praise: float


# The proposal's three rules. Only the formal one mentions praise; the others treat it as a normal turn.
TABLE = Factors(CORRECTION_FACTOR, 1, 1)
IMPORTANCE = Factors(PHI**1, PHI**RATE, PHI**RATE)
FORMAL = Factors(*(PHI ** (c + 1) for c in Feedback))


@dataclass(frozen=True)
class Rule:
    """How a board updates, replays and forgets. The defaults are the proposal's. Time is in interactions."""

    rate: float = RATE
    factors: Factors = TABLE
    replays: int = 3  # after each lesson; the proposal gives no number
    tau: float = TAU
    threshold: float = THRESHOLD
    answers_decay: bool = False  # whether an answer goes when the last record that teaches it is pruned

    def step(self, feedback: Feedback) -> float:
        return self.rate * self.factors[feedback + 1]


PROPOSED = Rule()

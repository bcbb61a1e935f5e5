"""One claim of every outcome. With LATER set, some of them differ from the accepted run."""

import math
import os
import random

from harness import Curve, Table, about, at_least, at_most, benchmark, claim, evidence, exactly, skip

LATER = "LATER" in os.environ


@claim(about(0, margin=0.5), unit="points", source="Paper A, section 1")
def keeps_quality(seed, bits=8):
    """Rounding to eight bits keeps the accuracy.

    Both arms share their seeds.
    """
    steps = range(1, 5001)
    evidence("loss", Curve("step", "nats", {"ours": [(n, 9 if n == 3333 else 2 + 1 / n) for n in steps]}))
    rates = (0.001, 0.01, 0.1, 1)
    sweep = {
        f"arm {n}": [(x, math.nan if n == 0 and x == 0.1 else x * 3**n) for x in rates] for n in range(8)
    }
    evidence("sweep", Curve("rate", "error", sweep))
    evidence("wide", Table([f"column {n}" for n in range(12)], [[1_000_000 + n for n in range(12)]]))
    evidence("weights", 1234)
    return random.Random(seed).gauss(0, 0.01) - 3 * (bits < 4)


keeps_quality.must_fail(bits=2)


@claim(exactly(21), unit="steps", source="Paper A, proof ④", implied=True)
def warmup():
    """The warm-up takes 21 steps."""
    return 13


@claim(at_least(0), source="Paper A, section 2", seeds=4)
def helps(seed):
    """The mask helps."""
    return (-1) ** seed * (1 + seed)


@claim(at_most(16), unit="MB", source="Paper B", each={"scale": [0.5]})
def fits(scale=1):
    """The store fits."""
    return 16.00001 if LATER else 15


@claim(at_most(10), unit="ms", source="Paper B, memory")
def latency():
    """Recall is quick."""
    return 4 if LATER else 5


@claim(at_least(1))
def needs_data():
    """The big corpus agrees."""
    skip("set BIG_CORPUS")


if not LATER:

    @claim(at_least(1), source="Paper B")
    def removed():
        """This one goes away."""
        return 1


@benchmark
def sort():
    """Sort a short list."""
    skip("no quiet machine")

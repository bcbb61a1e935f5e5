"""The three primitives of Zeckendorf inference, and the Fibonacci positions of its teacher.

The proposal gives each cost as O(log_φπ N), to base φ^π. A base means nothing inside O(), so these claims
test the counts themselves, on which its estimates of bytes rely.
"""

import math
from collections.abc import Callable
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from harness import Table, about, at_least, at_most, claim, evidence, exactly, require
from harness.reference.golden import fibonacci
from harness.reference.golden.attractors import nearest_attractor
from harness.reference.golden.search import binary_search, fibonacci_search
from harness.reference.golden.zeckendorf import decompose, digit_count, log_phi_pi, to_digits

SOURCE = "Zeckendorf inference, primitives"
VOCABULARY = 32_000
NUMBERS = range(1, VOCABULARY + 1)

Reals = NDArray[np.float64]


@claim(exactly(0), unit="integers", source=SOURCE)
def unique(gap: int = 2) -> float:
    """Every integer up to 32,000 is a sum of non-adjacent Fibonacci numbers in exactly one way.

    All such sums are listed. An integer counts against the claim unless it has one, and that one is what
    the decomposition gives. The control allows neighbours.
    """
    forms: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for index in range(digit_count(VOCABULARY) + 1, 1, -1):
        term = fibonacci(index)
        forms += [
            (total + term, (*form, index))
            for total, form in forms
            if total + term <= VOCABULARY and (not form or form[-1] - index >= gap)
        ]
    ways, found = np.bincount([total for total, _ in forms]), dict(forms)
    return sum(ways[n] != 1 or list(found[n]) != decompose(n) for n in NUMBERS)


unique.must_fail(gap=1)


@claim(at_most(1), unit="×", source=SOURCE)
def mean_terms() -> float:
    """An integer up to 32,000 takes at most log_φπ 32,000 Fibonacci terms.

    The mean number of terms over that logarithm. It holds only on average, and a term is no bit: each is
    a choice among 22 places.
    """
    terms = to_digits(NUMBERS).sum(axis=1)
    rows = [
        ["log_φπ 32,000", log_phi_pi(VOCABULARY)],
        ["mean terms", terms.mean()],
        ["most terms", terms.max()],
        ["mean ones in binary", fmean(n.bit_count() for n in NUMBERS)],
    ]
    evidence("counts", Table(["quantity", "value"], rows))
    return float(terms.mean()) / log_phi_pi(VOCABULARY)


@claim(at_most(1), unit="×", source=SOURCE)
def search_probes() -> float:
    """Fibonacci-step search finds one of 32,000 items in log_φπ 32,000 probes.

    The mean probes, over every item, divided by that logarithm. A probe has three outcomes, and one of them
    ends the search, so no search by comparison can do better than binary search.
    """
    probes = {}
    for name, search in (("Fibonacci steps", fibonacci_search), ("binary", binary_search)):
        places, probes[name] = zip(*(search(NUMBERS, key, 0, VOCABULARY) for key in NUMBERS), strict=True)
        require(list(places) == list(range(VOCABULARY)), f"the search by {name} missed an item")
    rows = [[name, fmean(counts), max(counts)] for name, counts in probes.items()]
    evidence("probes", Table(["search", "mean", "most"], rows))
    return fmean(probes["Fibonacci steps"]) / log_phi_pi(VOCABULARY)


@claim(exactly(0), unit="values", source=SOURCE)
def attractor_snap(snap: Callable[[Reals], Reals] = nearest_attractor) -> float:
    """Any real value snaps to its nearest Fibonacci attractor.

    Disagreements with the distance to every attractor, on 20,000 values of both signs from 0.001 to 10⁹, and
    on each attractor and each tie, which goes toward zero. The control rounds to whole numbers. Any sorted
    set of values allows this, and the claimed cost is not measured.
    """
    attractors = np.array([0, *(fibonacci(index) for index in range(2, 50))], np.float64)
    sizes = np.concatenate(
        [np.geomspace(1e-3, 1e9, 10_000), attractors, (attractors[1:] + attractors[:-1]) / 2]
    )
    values, signed = np.append(sizes, -sizes), np.column_stack([attractors, -attractors]).ravel()
    return int(np.count_nonzero(snap(values) != signed[np.abs(values[:, None] - signed).argmin(axis=1)]))


attractor_snap.must_fail(snap=np.rint)


@claim(at_most(1), unit="×", source=SOURCE)
def compresses_integers() -> float:
    """The Zeckendorf form compresses an integer.

    Its digits over binary digits, summed over the integers up to 32,000. The ratio tends to 1/log₂ φ, since
    forbidding neighbouring ones wastes patterns. The evidence has the other reading: a list of indices.
    """
    binary = sum(n.bit_length() for n in NUMBERS)
    index_bits = math.log2(digit_count(VOCABULARY))
    evidence("as a list of indices, over binary", index_bits * to_digits(NUMBERS).sum() / binary)
    return sum(map(digit_count, NUMBERS)) / binary


@claim(about(700), unit="bits", source="Zeckendorf inference, piece 1")
def state_bits() -> float:
    """A state of 64 terms holds 64 · log_φπ 2000, or about 700, bits.

    The formula as written. The figure of 700 comes from a logarithm to base 2.
    """
    evidence("to base 2", 64 * math.log2(2000))
    return 64 * log_phi_pi(2000)


@claim(
    at_least(0.005),
    unit="nats",
    source="Zeckendorf inference, prior results",
    seeds=5,
    tolerance=0.02,
    full_only=True,
)
def crt_positions_help(seed: int) -> float:
    """Positions as residues modulo 5, 8, …, 144 give a lower loss than sinusoidal ones.

    Test loss with sinusoidal positions minus that with the sine and cosine of each residue, in a two-layer
    teacher with a context of 256. Each side gets the same search, on the development split, for the size of
    its position code and then for its rate. The runs are short, so the verdict is about early training. The
    evidence has other moduli at the Fibonacci side's settings, and rotary positions.

    The sinusoids keep their usual base of 10,000, so most of their periods exceed the context. A gain that
    prime moduli share comes from short periods, and not from Fibonacci numbers.
    """
    from ._positions import position_gain

    return position_gain(seed)

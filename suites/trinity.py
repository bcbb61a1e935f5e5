"""The constants and dimensions that IGLA-GF16 derives from the golden ratio."""

from fractions import Fraction

from harness import Table, about, at_most, claim, evidence, exactly
from harness.reference.golden import EXACT_PHI, PHI, SECTOR_DEVIATIONS, Sectors, fibonacci
from harness.reference.golden import tau as decay_steps

# An error this small moves with the platform's maths library.
LAST_BITS = 1e-14


@claim(at_most(1e-12), source="IGLA-GF16, acceptance criteria", tolerance=LAST_BITS)
def identity() -> float:
    """φ² + φ⁻² is 3 in float64, to within 1e-12."""

    def narrower() -> Table:
        from harness.reference.formats import GF16

        rows = []
        for name, store in (("float32", _float32), ("GF16", GF16.round)):
            square = store(store(PHI) * store(PHI))
            rows.append([name, abs(store(square + store(1 / square)) - 3)])
        return Table(["format", "error"], rows)

    evidence("the same with every step rounded", narrower)
    return abs(PHI**2 + PHI**-2 - 3)


@claim(exactly(0), source="IGLA-GF16, module 1")
def identity_exact() -> float:
    """φ² + φ⁻² is exactly 3.

    Computed without rounding, on numbers of the form a + b√5. It follows from φ² = φ + 1, and says nothing
    about neural networks.
    """
    return abs(float(EXACT_PHI**2 + EXACT_PHI**-2 - 3))


@claim(at_most(1e-19), source="IGLA-GF16, module 1", tolerance=1e-30)
def phi_digits() -> float:
    """The printed φ = 1.6180339887498948482 is right to its last digit."""
    return abs(float(EXACT_PHI - Fraction("1.6180339887498948482")))


@claim(exactly(27), source="IGLA-GF16, module 5")
def cube_is_27() -> float:
    """(φ² + φ⁻²)³ is 27, in exact arithmetic."""
    return float((EXACT_PHI**2 + EXACT_PHI**-2) ** 3)


@claim(exactly(0), unit="mismatches", source="IGLA-GF16, architecture")
def dimensions_are_fibonacci() -> float:
    """The dimensions are what they are said to be: 144 = F(12), 8 = F(6), 233 = F(13) and 18 = 144/8."""
    rows = [
        ("width", 144, fibonacci(12)),
        ("heads", 8, fibonacci(6)),
        ("feed-forward", 233, fibonacci(13)),
        ("head width", 18, fibonacci(12) / fibonacci(6)),
    ]
    evidence("dimensions", Table(["dimension", "printed", "derived"], rows))
    return sum(printed != derived for _, printed, derived in rows)


@claim(at_most(0.1), unit="%", source="IGLA-GF16, proof ⑤")
def ffn_ratio() -> float:
    """144φ is within 0.1% of 233.

    The ratio of neighbouring Fibonacci numbers tends to φ, so any pair from 21 and 34 on would do.
    """
    return 100 * abs(fibonacci(12) * PHI - fibonacci(13)) / fibonacci(13)


@claim(exactly(21), unit="steps", source="IGLA-GF16, module 5")
def warmup_is_fib7() -> float:
    """The 21 warm-up steps are F(7).

    The indexing is that of the proposal's own dimensions, where F(12) = 144 and F(6) = 8.
    """
    evidence("F(8), which is F(7) if the count starts one later", fibonacci(8))
    return fibonacci(7)


@claim(about(228.9, margin=0.1), unit="steps", source="IGLA-GF16, module 5")
def tau() -> float:
    """τ = T/(27φ) is 228.9 steps.

    The proposal leaves T unsaid. It is taken as 10,000, the round number that its figure implies. So a pass
    shows only that the figure fits a round T.
    """
    return decay_steps(10_000)


@claim(at_most(1e-8), source="IGLA-GF16, module 4", tolerance=LAST_BITS)
def init_sectors() -> float:
    """The four printed initial deviations are α_φ times 1, φ⁻¹, φ⁻² and φ⁻³, to their last digit."""
    printed = Sectors(0.11803399, 0.07294902, 0.04508497, 0.02786405)
    errors = [abs(said - derived) for said, derived in zip(printed, SECTOR_DEVIATIONS, strict=True)]
    evidence("errors", Table(["sector", "error"], list(zip(Sectors._fields, errors, strict=True))))
    return max(errors)


def _float32(value: float) -> float:
    import numpy as np

    return float(np.float32(value))

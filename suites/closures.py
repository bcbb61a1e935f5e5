"""The "closure" of IGLA-GF16: one constant, α_φ, said to tie a number format to physics and to training."""

import math
from fractions import Fraction

from harness import Table, about, at_most, claim, evidence, exactly
from harness.reference.golden import ALPHA_PHI, EXACT_PHI, PHI
from harness.reference.golden.coincidence import chance_of_match, simple_expressions

# The strong coupling at the Z mass, from the Particle Data Group's 2024 review.
ALPHA_S, ALPHA_S_ERROR = 0.1180, 0.0009


@claim(about(0.118033988749895, margin=1e-15), source="IGLA-GF16, module 1")
def alpha_value() -> float:
    """α_φ = φ⁻³/2 is 0.118033988749895."""
    return float(EXACT_PHI**-3 / 2)


@claim(exactly(0), source="IGLA-GF16, proof ①")
def mantissa_ratio() -> float:
    """φ exceeds GF16's ratio of mantissa to exponent bits by exactly α_φ.

    Computed without rounding, from the format's own fields. Both sides are √5/2 − 1, so it holds for any
    two numbers in the ratio 3 : 2 and is no property of a number format.
    """
    from harness.reference.formats import GF16

    return float(EXACT_PHI - Fraction(GF16.mantissa_bits, GF16.exponent_bits) - EXACT_PHI**-3 / 2)


@claim(about(0.03, margin=0.01), unit="σ", source="IGLA-GF16, proof ②")
def alpha_s_gap() -> float:
    """α_φ lies 0.03σ from the measured strong coupling, α_s = 0.1180 ± 0.0009.

    The gap is below the last printed digit of α_s, so all that the data can show is agreement within
    1σ. The evidence gives the chance of as good a match to a random target between 0.1 and 0.14, for
    expressions c^k · p/q. Whole numbers up to 3 are enough to write φ⁻³/2.
    """
    gap = abs(ALPHA_PHI - ALPHA_S)
    constants = {"φ": [PHI], "φ, π, e, √2, √3 or √5": [PHI, math.pi, math.e, *map(math.sqrt, (2, 3, 5))]}
    rows = []
    for name, bases in constants.items():
        for largest in (3, 6, 9):
            values = set().union(*(simple_expressions(base, largest) for base in bases))
            chances = [100 * chance_of_match(values, width, 0.1, 0.14) for width in (gap, ALPHA_S_ERROR)]
            rows.append([name, largest, len(values), *chances])
    columns = ["c", "|k|, p, q up to", "expressions", "as close, %", "within 1σ, %"]
    evidence("matches by chance", Table(columns, rows))
    return gap / ALPHA_S_ERROR


@claim(at_most(1e-12), source="IGLA-GF16, module 2")
def three_way() -> float:
    """The format's gap from φ, the initial deviation of QKV and the peak learning rate are all α_φ.

    Read from the format, the model's settings and its schedule. Two of the three are assignments: the
    proposal sets the deviation and the rate to α_φ, so their agreement is no finding.
    """
    from harness.reference.formats import GF16
    from harness.reference.igla.proposal import IGLA, PROPOSED_RECIPE

    steps = PROPOSED_RECIPE.expected_steps(0, 0)
    values = {
        "the format's gap (an identity)": PHI - GF16.mantissa_bits / GF16.exponent_bits,
        "the QKV deviation (assigned)": IGLA.deviations.gauge,
        "the schedule's peak (assigned)": max(PROPOSED_RECIPE.rate(step, steps) for step in range(steps)),
    }
    distances = {name: abs(value - ALPHA_PHI) for name, value in values.items()}
    evidence("distances from α_φ", Table(["quantity", "distance"], list(distances.items())))
    return max(distances.values())


@claim(at_most(0.01), unit="nats", source="IGLA-GF16, proof ③", tolerance=0.02, full_only=True)
def learning_rate(seed: int) -> float:
    """α_φ is as good a peak learning rate as any.

    Test loss at α_φ minus that at the best other rate of a sweep in factors of two, in a two-layer byte model
    with warm-up and cosine decay. The proposal names no optimiser, so this takes the one, of AdamW, SGD with
    momentum and Muon, under which α_φ trails least on the development split. One seed finds the likely one,
    and a sweep of three seeds must confirm it. Under Muon, AdamW trains the embedding and the norms at half
    the rate. The best rate moves with the optimiser, the batch and the length of the run, so a pass would not
    make α_φ a constant of training.

    The kindest optimiser may be the one that trains worst, and a pass under that one is empty: the evidence
    gives each one's best loss.
    """
    from ._igla_arms import OPTIMIZER_NAMES, Arm, excess_loss
    from ._igla_tuning import CAREFUL_SEEDS, SMALL, best, careful_sweep, dev_loss, sweep, sweep_curve, under

    sweeps = {
        o: sweep(SMALL, under(o)) | {ALPHA_PHI: dev_loss(SMALL, under(o, ALPHA_PHI))} for o in OPTIMIZER_NAMES
    }
    seeds = dict.fromkeys(sweeps, 1)
    while True:
        rivals = {o: best({r: loss for r, loss in sweeps[o].items() if r != ALPHA_PHI}) for o in sweeps}
        gaps = {o: sweeps[o][ALPHA_PHI] - sweeps[o][rivals[o]] for o in sweeps}
        kindest = min(gaps, key=gaps.__getitem__)
        if seeds[kindest] == CAREFUL_SEEDS:
            break
        sweeps[kindest], seeds[kindest] = careful_sweep(under(kindest)), CAREFUL_SEEDS
    rows = [
        [name, seeds[o], rivals[o], sweeps[o][rivals[o]], sweeps[o][ALPHA_PHI], gaps[o]]
        for o, name in OPTIMIZER_NAMES.items()
    ]
    columns = ["optimiser", "seeds", "best other rate", "its loss", "loss at α_φ", "difference"]
    evidence("on the development split", Table(columns, rows))
    evidence("sweeps", sweep_curve({OPTIMIZER_NAMES[name]: losses for name, losses in sweeps.items()}))
    evidence("kindest optimiser", OPTIMIZER_NAMES[kindest])
    proposed = Arm("α_φ", SMALL, under(kindest, ALPHA_PHI))
    return excess_loss(proposed, proposed.but("the best other rate", under(kindest, rivals[kindest])), seed)

"""The ablation of the teacher's positions, with the short trainings and the tuning of IGLA's."""

from dataclasses import replace

from harness import Curve, evidence
from harness.reference.substrate.trie_teacher import TEACHER

from ._igla_arms import Arm, excess_loss
from ._igla_tuning import STRIDE, Sweep, best, climb, dev_loss, under

# Near the Fibonacci moduli in size. These are coprime, as 8 and 144 are not.
PRIMES = (3, 7, 11, 23, 37, 53, 83, 139)


def _tuned(arm: Arm) -> tuple[Arm, Sweep]:
    def loss_at(amplitude: float) -> float:
        return dev_loss(replace(arm.architecture, position_amplitude=amplitude), arm.recipe)

    tried = climb(loss_at, arm.architecture.position_amplitude)
    return arm.but(arm.name, position_amplitude=best(tried)).tuned(), tried


def position_gain(seed: int) -> float:
    start = Arm("Fibonacci moduli", replace(TEACHER, layers=2, context=STRIDE), under("muon"))
    residues, for_residues = _tuned(start)
    usual, for_usual = _tuned(start.but("sinusoidal", positions="sinusoidal"))
    series = {residues.name: list(for_residues.items()), usual.name: list(for_usual.items())}
    evidence("amplitudes", Curve("amplitude of the positions", "development loss, nats per byte", series))
    others = [residues.but("prime moduli", moduli=PRIMES), usual.but("rotary", positions="rotary")]
    return -excess_loss(residues, usual, seed, others)

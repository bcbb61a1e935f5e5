"""The small model of the IGLA ablations, and the search for a learning rate that every arm gets."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import fmean

from harness import Curve, artifact
from harness.reference.golden import ALPHA_PHI
from harness.reference.igla.proposal import STANDARD
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Optimizer, Recipe

from ._training import BYTES, trained

# Width and heads stay as proposed: what a deviation, a scale or a rate does depends on them.
SMALL = replace(STANDARD, vocabulary=BYTES.vocab_size, context=256, layers=2)
STRIDE = SMALL.context

# No sample draws this seed, so the luck that picked a rate is not counted again in a verdict.
TUNING_SEED = 999_999_999
BASE = Recipe(steps=300, batch=4, seed=TUNING_SEED)

# Where each optimiser's search starts. Every rate tried is α_φ times a power of two.
FIRST_RATES: dict[Optimizer, float] = {"adamw": ALPHA_PHI / 32, "sgd": ALPHA_PHI * 4, "muon": ALPHA_PHI / 4}
MOST_MOVES = 5
CAREFUL_SEEDS = 3

Sweep = dict[float, float]


def at_rate(recipe: Recipe, rate: float) -> Recipe:
    """Under Muon, the rate of the embedding and the norms moves with that of the matrices."""
    return replace(recipe, learning_rate=rate, adam_rate=rate / 2)


def climb(loss_at: Callable[[float], float], *first: float) -> Sweep:
    """Losses by rate, doubling or halving from the `first` ones until the best has a worse on each side."""
    losses = {rate: loss_at(rate) for rate in first}
    for _ in range(MOST_MOVES):
        untried = [rate for rate in (best(losses) / 2, best(losses) * 2) if rate not in losses]
        if not untried:
            break
        losses[untried[0]] = loss_at(untried[0])
    return dict(sorted(losses.items()))


def best(losses: Sweep) -> float:
    """Among equal losses, as when all diverged, the lowest rate."""
    return min(sorted(losses), key=losses.__getitem__)


@artifact
def sweep(architecture: Architecture, recipe: Recipe) -> Sweep:
    """Development loss by peak rate, starting from the recipe's own."""
    return climb(lambda rate: dev_loss(architecture, at_rate(recipe, rate)), recipe.learning_rate)


@artifact
def careful_sweep(recipe: Recipe) -> Sweep:
    """A sweep that also holds α_φ and its two neighbours, each loss the mean of several seeds.

    One seed will not do here: under SGD the seed moves the loss as much as doubling the rate does.
    """

    def mean_loss(rate: float) -> float:
        seeds = (TUNING_SEED - n for n in range(CAREFUL_SEEDS))
        return fmean(dev_loss(SMALL, replace(at_rate(recipe, rate), seed=seed)) for seed in seeds)

    return climb(mean_loss, best(sweep(SMALL, recipe)), ALPHA_PHI / 2, ALPHA_PHI, ALPHA_PHI * 2)


def dev_loss(architecture: Architecture, recipe: Recipe) -> float:
    return trained(architecture, recipe).loss("dev", STRIDE)


def under(optimizer: Optimizer, rate: float | None = None) -> Recipe:
    return at_rate(replace(BASE, optimizer=optimizer), rate or FIRST_RATES[optimizer])


def optimizer_sweeps() -> dict[Optimizer, Sweep]:
    return {optimizer: sweep(SMALL, under(optimizer)) for optimizer in FIRST_RATES}


def standard_recipe() -> Recipe:
    """Warm-up and cosine decay, with the optimiser and rate that suit the standard model best."""
    sweeps = optimizer_sweeps()
    optimizer = min(sweeps, key=lambda name: min(sweeps[name].values()))
    return under(optimizer, best(sweeps[optimizer]))


def sweep_curve(sweeps: Mapping[str, Sweep]) -> Curve:
    series = {name: sorted(losses.items()) for name, losses in sweeps.items()}
    return Curve("peak learning rate", "development loss, nats per byte", series)

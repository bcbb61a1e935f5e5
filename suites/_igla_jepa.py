"""JEPA-T: its memory at full size, and at the size of the ablations its loss through a linear probe."""

from dataclasses import replace

import torch

from harness import artifact
from harness.reference.golden import ALPHA_PHI
from harness.reference.igla.jepa import ENCODER_LAYERS, PREDICTOR_LAYERS, Jepa, Spread
from harness.reference.igla.memory import training_peak
from harness.reference.igla.proposal import IGLA
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.training import Run, windows
from harness.reference.lm.transformer import Transformer

from ._data import text
from ._igla_tuning import SMALL, STRIDE, TUNING_SEED, Sweep, at_rate, best, climb, under
from ._training import BYTES, Trained, fit


@artifact
def pretrained(recipe: Recipe | None, seed: int) -> tuple[Jepa, Run]:
    """An encoder as deep as its rival, in the proposal's ratio to the predictor. None leaves it untrained."""
    depth = SMALL.layers * PREDICTOR_LAYERS // ENCODER_LAYERS
    jepa = Jepa(SMALL, seed, encoder_layers=SMALL.layers, predictor_layers=depth)
    run = fit(jepa, replace(recipe, seed=seed)) if recipe else Run()
    return jepa.cpu(), run


@artifact
def _probe(recipe: Recipe | None, rate: float, seed: int) -> tuple[Transformer, Run]:
    jepa, pretraining = pretrained(recipe, seed)
    probe = jepa.probe(seed)
    run = pretraining if pretraining.diverged else fit(probe, replace(under("adamw", rate), seed=seed))
    return probe.cpu(), run


def probed(recipe: Recipe | None, rate: float, seed: int) -> Trained:
    return Trained(*_probe(recipe, rate, seed))


@artifact
def sweeps(recipe: Recipe) -> tuple[Sweep, Sweep]:
    """The probe's development loss by the rate of JEPA-T's training, then by the probe's own rate."""

    def dev_loss(rate: float, probe_rate: float) -> float:
        return probed(at_rate(recipe, rate), probe_rate, TUNING_SEED).loss("dev", STRIDE)

    first_probe_rate = ALPHA_PHI / 4
    rates = climb(lambda rate: dev_loss(rate, first_probe_rate), recipe.learning_rate / 4)
    return rates, climb(lambda probe_rate: dev_loss(best(rates), probe_rate), first_probe_rate)


def latent_spread(jepa: Jepa) -> Spread:
    """Over a few windows of the development split."""
    sample: torch.Tensor = next(windows(BYTES.encode(text().dev), SMALL.context, batch=16, seed=0))
    return jepa.diagnose(sample)


@artifact
def peak_megabytes(objective: str, batch: int) -> float:
    return training_peak(objective, IGLA, batch) / 1e6

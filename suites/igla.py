"""IGLA-GF16's mask, attention scale, initial weights, schedule and JEPA-T, each against the usual choice.

An ablation changes one thing in a standard transformer, of the proposal's width but with two layers and a
byte vocabulary. Its optimiser is the best of AdamW, SGD with momentum and Muon. Each side then gets the same
search for its peak rate, on the development split and with a seed that no sample uses. The sides share seeds,
data order and steps. The runs are short, so a verdict is about early training. A diverged training scores as
a uniform guess, and keeps its claim from passing.
"""

import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from harness import Curve, Table, about, at_least, at_most, claim, evidence, exactly, require, settings
from harness.reference.formats import E2M1, GF16, Format
from harness.reference.golden import SECTOR_DEVIATIONS, Sectors
from harness.reference.igla.masks import FIBONACCI_DISTANCES, mask, rule110, rule110_distances
from harness.reference.igla.proposal import IGLA, PHI_SCALE

HELPS = at_least(0.005)  # Parameter Golf's margin for a new record
WITH_SELF = (0, *FIBONACCI_DISTANCES)

# Every seed is two trainings, and float32 rounding moves their losses between machines.
ablation = partial(claim, unit="nats", seeds=5, tolerance=0.02, implied=True, full_only=True)


def _seen(distances: tuple[int, ...]) -> int:
    return int(mask(distances, IGLA.context)[-1].sum())


# First in the suite, so that its large processes run before the workers have grown.
@claim(at_least(27), unit="%", source="IGLA-GF16, module 6", tolerance=5)
def jepa_saves_memory() -> float:
    """JEPA-T trains in about 30% less memory than cross-entropy.

    The peak resident memory that two steps of AdamW on 1,024 tokens add to a fresh process, on the CPU, at
    the proposal's full shape and vocabulary of 50,257. The rival holds a batch's logits at once, as is usual.
    Chunked cross-entropy, in the evidence, avoids that too and still trains a language model.
    """
    from harness.reference.igla.memory import OBJECTIVES

    from ._igla_jepa import peak_megabytes

    rows = {}
    for batch in (1, 2, 4, 8) if settings().profile == "full" else (1, 2):
        peaks = {objective: peak_megabytes(objective, batch) for objective in OBJECTIVES}
        saved = [
            100 - 100 * peaks["JEPA-T"] / peaks[rival] for rival in ("chunked cross-entropy", "cross-entropy")
        ]
        rows[batch * IGLA.context] = [*peaks.values(), *saved]
    columns = [*(f"{name}, MB" for name in OBJECTIVES), "saved against chunked, %", "saved, %"]
    evidence("peaks", Table(["tokens a step", *columns], [[tokens, *row] for tokens, row in rows.items()]))
    return rows[1024][-1]


@claim(about(2.15, margin=0.01), unit="%", source="IGLA-GF16, module 3")
def mask_density() -> float:
    """A token sees 2.15% of 512 positions.

    Counted on the last row of the mask as proposed. That mask leaves the first token nothing to see, so the
    model also lets each token see itself.
    """
    evidence("with the token itself, %", 100 * _seen(WITH_SELF) / IGLA.context)
    return 100 * _seen(FIBONACCI_DISTANCES) / IGLA.context


@claim(about(46.6, margin=0.1), unit="×", source="IGLA-GF16, module 3")
def mask_reduction_nominal() -> float:
    """The last of 512 tokens sees 46.6 times fewer positions under the mask.

    This is the reciprocal of mask_density, and holds only for a late token. mask_reduction_causal counts the
    whole window.
    """
    evidence("with the token itself", IGLA.context / _seen(WITH_SELF))
    return IGLA.context / _seen(FIBONACCI_DISTANCES)


@claim(at_least(46.5), unit="×", source="IGLA-GF16, module 3")
def mask_reduction_causal(context: int = IGLA.context) -> float:
    """The mask cuts the work of attention 46.6-fold at context 512.

    The pairs of dense causal attention over the pairs of the mask. Causal attention already leaves out half
    of the square, which the proposal's figure counts as saved. The control doubles the context.
    """
    dense, masked, with_self = (
        int(mask(distances, context).sum())
        for distances in (tuple(range(context)), FIBONACCI_DISTANCES, WITH_SELF)
    )
    evidence("dense causal pairs", dense)
    evidence("masked pairs", masked)
    evidence("with the token itself", dense / with_self)
    return dense / masked


mask_reduction_causal.must_pass(context=2 * IGLA.context)


@claim(exactly(0), unit="places", source="IGLA-GF16, module 3")
def rule110_gives_mask(distances: tuple[int, ...] = FIBONACCI_DISTANCES) -> float:
    """Rule 110 generates the Fibonacci mask.

    The fewest places in which one of the first 512 generations, grown from one cell, differs from the mask.
    That cell stands for the token itself and is left out. The control is the third generation, 1101.
    """
    rows = rule110(IGLA.context - 1).astype(int)
    wanted = mask(distances, IGLA.context)[:, 0].astype(int)
    differences = (rows != wanted)[:, 1:].sum(1)
    evidence("nearest generation", differences.argmin())
    evidence("places in which an empty row differs", wanted.sum())

    def at_any_shift() -> int:
        overlaps = [max(np.correlate(way, wanted, "full").max() for way in (row, row[::-1])) for row in rows]
        return int((rows.sum(1) + wanted.sum() - 2 * np.array(overlaps)).min())

    evidence("with any shift or mirror image", at_any_shift)
    return float(differences.min())


rule110_gives_mask.must_pass(distances=(2, 3))


@ablation(at_most(0.05), source="IGLA-GF16, module 3")
def mask_keeps_loss(seed: int) -> float:
    """Attending only at Fibonacci distances costs at most 0.05 nats.

    Test loss with the mask minus that with dense attention, in a two-layer byte model, each at its own tuned
    rate. A short run favours any mask that points at the last few bytes, which dense attention has to learn
    to find, so the evidence also trains both for four times as long. The other masks, at the Fibonacci mask's
    rate, show whether these distances are special.
    """
    from ._igla_arms import by_length, excess_loss, standard

    dense = standard("dense")
    fibonacci = dense.but("Fibonacci distances", distances=FIBONACCI_DISTANCES).tuned()
    count, reach = len(FIBONACCI_DISTANCES), max(FIBONACCI_DISTANCES)
    masks = {
        f"a window of {count}": range(1, count + 1),
        "powers of two": (2**k for k in range(reach.bit_length())),
        f"{count} random offsets": random.Random(seed).sample(range(1, reach + 1), count),
        f"Rule 110, generation {reach}": rule110_distances(reach),
    }
    others = [fibonacci.but(name, distances=tuple(distances)) for name, distances in masks.items()]
    evidence("longer training", lambda: by_length(fibonacci, dense, seed))
    return excess_loss(fibonacci, dense, seed, others)


@ablation(HELPS, source="IGLA-GF16, module 3")
def scale_helps(seed: int) -> float:
    """Scaling attention by d_head^(−1/φ) gives a lower loss than 1/√d_head.

    Test loss with the usual scale minus that with the proposal's, in a two-layer byte model with the
    proposal's heads of width 18, each at its own tuned rate. The query and key weights can absorb any fixed
    scale, so this measures only the speed of early training, from a deviation of 0.02.
    """
    from ._igla_arms import excess_loss, standard

    usual = standard("1/√d_head")
    return -excess_loss(usual.but("d_head^(−1/φ)", attention_scale=PHI_SCALE).tuned(), usual, seed)


@ablation(HELPS, source="IGLA-GF16, module 4")
def init_helps(seed: int) -> float:
    """The four sectors' initial deviations give a lower loss than 0.02 everywhere.

    Test loss from 0.02 minus that from the sectors, in a two-layer byte model of the proposal's width, each
    at its own tuned rate. 0.02 is GPT-2's value, made for wider models, so any larger deviation may help. The
    evidence tests that, at the sectors' rate: their values shuffled, and one value for all.
    """
    from ._igla_arms import excess_loss, standard

    usual = standard("0.02 everywhere")
    sectors = usual.but("the four sectors", deviations=SECTOR_DEVIATIONS).tuned()
    gauge, higgs, lepton, cosmology = SECTOR_DEVIATIONS
    mean = geometric_mean(SECTOR_DEVIATIONS)
    others = [
        sectors.but("shuffled: order reversed", deviations=Sectors(cosmology, lepton, higgs, gauge)),
        sectors.but("shuffled: neighbours swapped", deviations=Sectors(higgs, gauge, cosmology, lepton)),
        sectors.but(f"their geometric mean, {mean:.3f}, everywhere", deviations=Sectors(*[mean] * 4)),
    ]
    return -excess_loss(sectors, usual, seed, others)


@ablation(HELPS, source="IGLA-GF16, module 5")
def schedule_helps(seed: int) -> float:
    """The φ schedule gives a lower loss than cosine decay.

    Test loss under cosine decay minus that under the φ schedule, in a two-layer byte model. Both warm up for
    21 steps, to their own tuned peak. With τ = T/(27φ), the rate halves every 3.3% of the run. The
    evidence has the other reading, τ = 228.9 steps whatever the length, at the cosine's peak.
    """
    from ._igla_arms import UnscaledDecay, excess_loss, standard

    cosine = standard("cosine")
    untuned = cosine.but("φ schedule", replace(cosine.recipe, schedule="phi"))
    phi, unscaled = untuned.tuned(), cosine.but("φ schedule, τ = 228.9", UnscaledDecay.of(untuned.recipe))
    steps = cosine.recipe.expected_steps(0, 0)
    rates = {
        arm.name: [(step, arm.recipe.rate(step, steps)) for step in range(0, steps, 5)]
        for arm in (cosine, phi, unscaled)
    }
    evidence("schedules", Curve("step", "learning rate", rates))
    return -excess_loss(phi, cosine, seed, [unscaled])


@ablation(HELPS, source="IGLA-GF16, modules 3 to 5")
def recipe_helps(seed: int) -> float:
    """The whole recipe, as written, gives a lower loss than the standard one.

    Test loss of the tuned standard recipe minus that of the mask, scale, deviations and schedule together, at
    the peak rate α_φ, in a two-layer byte model. The proposal names no optimiser, so it gets the best of
    three on the development split. The evidence also trains the proposal's model by the standard recipe.

    τ = T/(27φ) is scaled to the run, which makes it 7 steps. The evidence has the other reading, τ = 228.9
    steps, and the result can turn on that choice.
    """
    from ._igla_arms import UnscaledDecay, as_written, excess_loss, standard

    usual, (proposed, *worse) = standard(), as_written()
    others = [
        *worse,
        proposed.but("as written, τ = 228.9", UnscaledDecay.of(proposed.recipe)),
        proposed.but("the proposal's model, the standard recipe", usual.recipe),
    ]
    return -excess_loss(proposed, usual, seed, others)


@claim(about(0, margin=0.005), unit="nats", source="IGLA-GF16, module 7", seeds=5, tolerance=0.001)
def gf16_keeps_loss(seed: int, rounded_to: Format = GF16) -> float:
    """Packing a trained model in GF16 leaves its loss unchanged.

    Test loss of the model reloaded from its packed file, minus that of the float32 original. It is IGLA with
    two layers and a byte vocabulary, trained with Muon and cosine decay, only briefly in the quick profile.
    A diverged training leaves nothing to pack, and the loss of a uniform guess counts against the claim. The
    control rounds the weights to unscaled E2M1 before packing them.
    """
    from harness.reference.igla.packed import Packed
    from harness.reference.lm.scorer import score_against

    from ._data import text
    from ._igla_arms import SMALL_IGLA, Arm, describe
    from ._igla_tuning import STRIDE, under
    from ._training import BYTES, UNIFORM_LOSS, held_out_loss

    recipe = under("muon") if settings().profile == "full" else replace(under("muon"), steps=40)
    arm = Arm("the float32 model", SMALL_IGLA, recipe)
    original, before = arm.trained(seed), arm.loss(seed)
    if original.run.diverged:
        return UNIFORM_LOSS
    require(before < UNIFORM_LOSS - 1, "the model did not learn, so rounding cannot harm it")
    rounded = arm.trained(seed).model
    rounded.load_state_dict({name: rounded_to.round(w) for name, w in rounded.state_dict().items()})
    with tempfile.TemporaryDirectory() as folder:
        Packed.of(rounded, BYTES).save(Path(folder, "model"))
        reloaded = Packed.load(Path(folder, "model")).unpack()

    def divergence() -> float | None:
        (other,) = score_against(original.model, [reloaded], BYTES, text().test, stride=STRIDE)[1]
        if isinstance(other, Exception):
            raise other
        return other.kl

    evidence("model", lambda: describe(arm))
    evidence("float32 loss, nats per byte", before)
    evidence("divergence from float32, nats", divergence)
    return held_out_loss(reloaded, "test", STRIDE) - before


gf16_keeps_loss.must_fail(rounded_to=E2M1)


@ablation(at_most(0.1), source="IGLA-GF16, module 6")
def jepa_learns_language(seed: int) -> float:
    """JEPA-T's encoder predicts text within 0.1 nats of a model trained by cross-entropy.

    Test loss of a linear probe on the frozen encoder, minus that of the tuned standard model. Both have two
    layers and read bytes; the predictor has one layer. The encoder trains for as many steps as its rival, and
    the probe for as many again, each at its own tuned rate. A low rank or variance would mean collapse. The
    stopped gradient is the proposal's only guard against it, and a moving-average target encoder is not
    tried. The search for the rate is local, so compare the untrained encoder, which a rate of zero gives.
    """
    from . import _igla_jepa as jepa
    from ._igla_arms import describe, standard
    from ._igla_tuning import STRIDE, at_rate, best, sweep_curve

    rival = standard("cross-entropy")
    rates, probe_rates = jepa.sweeps(rival.recipe)
    recipe, probe_rate = at_rate(rival.recipe, best(rates)), best(probe_rates)

    def encoders() -> Table:
        rows: list[list[object]] = [[rival.name, rival.loss(seed), None, None, None]]
        for name, training in (("JEPA-T, probed", recipe), ("untrained, probed", None)):
            encoder, run = jepa.pretrained(training, seed)
            loss, spread = (
                jepa.probed(training, probe_rate, seed).loss("test", STRIDE),
                jepa.latent_spread(encoder),
            )
            rows.append([name, loss, run.final_loss if run.steps else None, spread.variance, spread.rank])
        return Table(
            ["encoder", "test loss, nats per byte", "latent loss", "variance", "effective rank"], rows
        )

    evidence("model", lambda: describe(rival))
    evidence(
        "tuning", sweep_curve({rival.name: rival.tried or {}, "JEPA-T": rates, "its probe": probe_rates})
    )
    evidence("first seed", encoders)
    return jepa.probed(recipe, probe_rate, seed).on_trial("JEPA-T").loss("test", STRIDE) - rival.loss(seed)

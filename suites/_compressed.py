"""The teacher with a part of it compressed, before and after a brief fine-tuning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness import Curve, Table, artifact, require, settings, withhold_pass
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.scorer import Model, score
from harness.reference.lm.transformer import Transformer
from harness.reference.substrate.bases import RandomBases, ZeckendorfRank
from harness.reference.substrate.compact import Compact, Hashed, Integers, LowRank, TooFewBytes
from harness.reference.substrate.compression import Part, compress, expanded, store, stored_bytes, untied
from harness.reference.substrate.generated import DigitNetwork

from ._data import text
from ._teacher import first_seed, teacher
from ._training import BYTES, UNIFORM_LOSS, fit

Method = type[Compact]

NAMES: dict[Method, str] = {
    ZeckendorfRank: "Fibonacci frequencies",
    DigitNetwork: "digit network",
    LowRank: "SVD",
    RandomBases: "random bases",
    Integers: "integers",
    Hashed: "hashed",
}
ZECKENDORF = ZeckendorfRank, DigitNetwork
RIVALS = LowRank, RandomBases, Integers

# Fine-tuning draws its windows in another order than the teacher's training did.
_ORDER = 500_000_000


@dataclass(frozen=True)
class Scale:
    """How much work a profile spends."""

    recipe: Recipe
    rates: tuple[float, ...]  # for the seeds; each method takes the one that suits it
    ratios: tuple[float, ...]  # of the curves
    test_characters: int | None  # None is the whole split
    curve_characters: int


def scale() -> Scale:
    recipe = Recipe(150, batch=16, optimizer="muon", learning_rate=0.003, warmup=5)
    if settings().profile == "full":
        return Scale(recipe, (0.001, 0.003, 0.01), (2, 5, 10, 30, 100), None, 16_000)
    return Scale(replace(recipe, steps=20, batch=8, warmup=3), (0.003,), (10, 100), 8000, 2000)


def loss_on_test(model: Model) -> float:
    """Nats per byte on the test split, of which the quick profile takes the start."""
    return score(model, BYTES, text().test[: scale().test_characters], seed=0).nats


@dataclass(frozen=True)
class Tuned:
    """A fine-tuned model, rounded to the bytes that it is counted at."""

    model: Transformer
    training_loss: float
    loss: float
    diverged: bool


@artifact
def compressed(seed: int, part: Part, method: Method, ratio: float) -> Transformer:
    return compress(teacher(seed).model, part, method, ratio, seed)


def _fine_tune(model: Transformer, recipe: Recipe) -> Tuned:
    run = fit(model, recipe, with_dev=True)
    store(model.cpu())
    if run.diverged:
        return Tuned(model, math.inf, UNIFORM_LOSS, True)
    return Tuned(model, run.final_loss, loss_on_test(expanded(model)), False)


@artifact
def seed_rate(method: Method | None) -> float:
    """The rate at which a third of a fine-tuning takes the training loss lowest.

    It is chosen on the whole model compressed tenfold or, for None, on the uncompressed one.
    """
    recipe, rates = scale().recipe, scale().rates
    brief = replace(recipe, steps=recipe.expected_steps(0, 0) // 3, seed=_ORDER - 1)

    def training_loss(rate: float) -> float:
        seed = first_seed()
        model = compressed(seed, "model", method, 10) if method else untied(teacher(seed).model)
        run = fit(model, replace(brief, adam_rate=rate), with_dev=True)
        return math.inf if run.diverged else run.final_loss

    return rates[0] if len(rates) == 1 else min(rates, key=training_loss)


@artifact
def tuned(seed: int, part: Part, method: Method, ratio: float) -> Tuned:
    # Only the methods that a verdict compares get a sweep. The others take the SVD's rate.
    rate = seed_rate(method if method in ZECKENDORF else LowRank)
    return _fine_tune(
        compressed(seed, part, method, ratio), replace(scale().recipe, adam_rate=rate, seed=_ORDER + seed)
    )


@artifact
def teacher_loss(seed: int) -> float:
    return loss_on_test(teacher(seed).model)


@artifact
def uncompressed_loss(seed: int) -> float:
    """After the same fine-tuning, unless that did harm: a damaged reference would flatter compression."""
    recipe = replace(scale().recipe, adam_rate=seed_rate(None), seed=_ORDER + seed)
    return min(_fine_tune(untied(teacher(seed).model), recipe).loss, teacher_loss(seed))


@artifact
def better_zeckendorf(part: Part, ratio: float) -> Method:
    """The form that fine-tunes to the lower training loss on the first teacher. The test text has no say."""
    return min(
        _feasible(part, ZECKENDORF, ratio), key=lambda m: tuned(first_seed(), part, m, ratio).training_loss
    )


def loss_on_trial(seed: int, part: Part, method: Method, ratio: float) -> float:
    result = tuned(seed, part, method, ratio)
    if result.diverged:
        withhold_pass(f"the fine-tuning of {NAMES[method]} diverged")
    require(
        achieved_ratio(teacher(seed).model, result.model, part) >= ratio, f"{NAMES[method]} is over budget"
    )
    return result.loss


def achieved_ratio(original: Transformer, model: Transformer, part: Part) -> float:
    """The part's bytes in float16 over its bytes now, weighed on the models themselves."""
    if part == "model":
        return stored_bytes(original) / stored_bytes(model)
    before, after = (
        sum(stored_bytes(module) for name, module in whole.named_modules() if name.split(".")[-1] == part)
        for whole in (untied(original), model)
    )
    return before / after


def tuned_table(seed: int, part: Part, methods: Sequence[Method], ratio: float) -> Table:
    original, base = teacher(seed).model, uncompressed_loss(seed)
    rows: list[list[object]] = [["uncompressed", 1, base, 0]]
    for method in _feasible(part, methods, ratio):
        result = tuned(seed, part, method, ratio)
        rows.append(
            [NAMES[method], achieved_ratio(original, result.model, part), result.loss, result.loss - base]
        )
    return Table(["method", "compression, ×", "test loss", "loss added"], rows)


@artifact
def untuned_curve(seed: int, part: Part) -> Curve:
    """Each point stands at the ratio that its method reached, which whole ranks and codes may put higher."""
    original, sample = teacher(seed).model, text().test[: scale().curve_characters]
    base = score(original, BYTES, sample, seed=0).nats
    series: dict[str, list[tuple[float, float]]] = {NAMES[method]: [] for method in (*ZECKENDORF, *RIVALS)}
    for ratio in scale().ratios:
        for method in _feasible(part, (*ZECKENDORF, *RIVALS), ratio):
            model = store(compressed(seed, part, method, ratio))
            added = score(expanded(model), BYTES, sample, seed=0).nats - base
            series[NAMES[method]].append((achieved_ratio(original, model, part), added))
    return Curve("compression from float16, ×", "loss added, nats per byte", series)


def _feasible(part: Part, methods: Sequence[Method], ratio: float) -> list[Method]:
    """Those whose smallest form fits: a rank of one, a unit, or a bit for each weight."""
    found = []
    for method in methods:
        try:
            compressed(first_seed(), part, method, ratio)
        except TooFewBytes:
            continue
        found.append(method)
    return found

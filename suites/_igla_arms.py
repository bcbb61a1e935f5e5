"""The arms of the IGLA ablations: the tuned standard recipe, and that recipe with something changed."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from harness import Table, evidence
from harness.reference.igla.proposal import IGLA, PROPOSED_RECIPE
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Optimizer, Recipe
from harness.reference.lm.transformer import count_parameters

from ._igla_tuning import (
    SMALL,
    STRIDE,
    Sweep,
    at_rate,
    best,
    dev_loss,
    optimizer_sweeps,
    standard_recipe,
    sweep,
    sweep_curve,
    under,
)
from ._training import Trained, trained

SMALL_IGLA = replace(IGLA, vocabulary=SMALL.vocabulary, context=SMALL.context, layers=SMALL.layers)
OPTIMIZER_NAMES: dict[Optimizer, str] = {"adamw": "AdamW", "sgd": "SGD with momentum", "muon": "Muon"}


@dataclass(frozen=True)
class Arm:
    """A model and its recipe. `tried` holds the development losses that chose the rate, if any did."""

    name: str
    architecture: Architecture
    recipe: Recipe
    tried: Sweep | None = None

    def but(self, name: str, recipe: Recipe | None = None, **fields: Any) -> Arm:
        """The same, with another recipe or with these fields of the architecture changed."""
        return Arm(name, replace(self.architecture, **fields), recipe or self.recipe)

    def tuned(self) -> Self:
        tried = sweep(self.architecture, self.recipe)
        return replace(self, recipe=at_rate(self.recipe, best(tried)), tried=tried)

    def trained(self, seed: int) -> Trained:
        return trained(self.architecture, replace(self.recipe, seed=seed))

    def loss(self, seed: int) -> float:
        """The test loss, for a verdict."""
        return self.trained(seed).on_trial(self.name).loss("test", STRIDE)


@dataclass(frozen=True)
class UnscaledDecay(Recipe):
    """Decays as if the run had the proposal's length, which keeps τ at its printed 228.9 steps."""

    def rate(self, step: int, total: int) -> float:
        return super().rate(step, PROPOSED_RECIPE.expected_steps(0, 0))

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        return cls(**asdict(recipe))


def standard(name: str = "standard") -> Arm:
    recipe = standard_recipe()
    return Arm(name, SMALL, recipe, optimizer_sweeps()[recipe.optimizer])


def as_written() -> list[Arm]:
    """The proposal's model and schedule under each optimiser, since it names none. The best comes first."""
    rate, schedule = PROPOSED_RECIPE.learning_rate, PROPOSED_RECIPE.schedule
    arms = [
        Arm(f"as written, {name}", SMALL_IGLA, replace(under(optimizer, rate), schedule=schedule))
        for optimizer, name in OPTIMIZER_NAMES.items()
    ]
    return sorted(arms, key=lambda arm: dev_loss(arm.architecture, arm.recipe))


def excess_loss(idea: Arm, rival: Arm, seed: int, others: Iterable[Arm] = ()) -> float:
    """The idea's test loss minus its rival's. The `others` are trained for the first seed only."""
    evidence("model", lambda: describe(rival))
    evidence("first seed", lambda: _table([rival, idea, *others], seed))
    if sweeps := {arm.name: arm.tried for arm in (rival, idea) if arm.tried}:
        evidence("tuning", sweep_curve(sweeps))
    return idea.loss(seed) - rival.loss(seed)


def by_length(idea: Arm, rival: Arm, seed: int) -> Table:
    """Test losses after the usual steps and after four times as many, at the same rates."""
    rows = []
    for steps in (times * rival.recipe.expected_steps(0, 0) for times in (1, 4)):
        arms = (arm.but(arm.name, replace(arm.recipe, steps=steps)) for arm in (rival, idea))
        theirs, ours = (arm.trained(seed).loss("test", STRIDE) for arm in arms)
        rows.append([steps, theirs, ours, ours - theirs])
    return Table(["steps", rival.name, idea.name, "difference"], rows)


def describe(arm: Arm) -> str:
    shape, recipe = arm.architecture, arm.recipe
    return (
        f"a byte model of {count_parameters(shape):,} weights ({shape.layers} layers, width {shape.width}, "
        f"{shape.heads} heads, context {shape.context}), trained for {recipe.steps} steps of "
        f"{recipe.batch * shape.context:,} bytes"
    )


def _table(arms: list[Arm], seed: int) -> Table:
    rows = []
    for arm in arms:
        result, recipe = arm.trained(seed), arm.recipe
        name = arm.name + " (diverged)" * result.run.diverged
        rows.append(
            [name, OPTIMIZER_NAMES[recipe.optimizer], recipe.learning_rate, result.loss("test", STRIDE)]
        )
    return Table(["arm", "optimiser", "peak rate", "test loss, nats per byte"], rows)

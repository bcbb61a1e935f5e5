"""Models trained from the start with a context state, or with one layer of generated weights."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import torch

from harness import Curve, Table, artifact
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.training import Run
from harness.reference.lm.transformer import Transformer
from harness.reference.rivals.kneser_ney import kneser_ney
from harness.reference.substrate.compact import Compact, Hashed, LowRank
from harness.reference.substrate.compression import expanded, matrices, store, stored_bytes, swap
from harness.reference.substrate.generated import ClosedForm, DigitNetwork
from harness.reference.substrate.registers import Code
from harness.reference.substrate.state import StateModel

from ._teacher import first_seed, teacher_architecture, teacher_recipe, teacher_tokens
from ._training import BYTES, Trained, fit, held_out_loss

STATE_BITS = 700
STATE_CODE = Code.zeckendorf(4)
ZECKENDORF_CODES = Code.zeckendorf(2), Code.zeckendorf(3), STATE_CODE, Code.term(4)
BINARY_CODES = tuple(Code.binary(bits) for bits in (1, 2, 3, 4))
SEED_UNITS = 32  # hidden units of the network that generates one matrix

SMALL = Architecture(context=64, width=64, feed_forward=256)
TWO_LAYERS = replace(SMALL, layers=2)
RECIPE = Recipe(400, batch=16, optimizer="muon", learning_rate=0.03, warmup=10, weight_decay=0.1)
RATES = 0.003, 0.01, 0.03
TUNING_SEED = 999_999_999  # no sample draws it

Layer = Literal[
    "dense", "removed", "frozen", "digit network", "closed form", "as printed", "low rank", "hashed"
]
_FITTED: dict[Layer, type[Compact]] = {"closed form": ClosedForm, "low rank": LowRank, "hashed": Hashed}


@artifact
def _state(
    shape: Architecture, recipe: Recipe, bits: int, code: Code, with_dev: bool
) -> tuple[StateModel, Run]:
    model = StateModel(shape, bits, code, recipe.seed)
    run = fit(model, recipe, with_dev)
    return model.cpu(), run


def teacher_sized_state(seed: int) -> Trained:
    """The teacher's shape, text and recipe, with registers in place of attention."""
    return Trained(*_state(teacher_architecture(), teacher_recipe(seed), STATE_BITS, STATE_CODE, True))


def small_state(seed: int, code: Code, bits: int = STATE_BITS) -> Trained:
    return Trained(*_state(SMALL, replace(RECIPE, seed=seed), bits, code, seed != TUNING_SEED))


def code_loss(code: Code) -> float:
    return small_state(TUNING_SEED, code).loss("dev", SMALL.context)


def best_codes() -> tuple[Code, Code]:
    """The best Zeckendorf register and the best binary one, on development text."""
    return min(ZECKENDORF_CODES, key=code_loss), min(BINARY_CODES, key=code_loss)


def loss_against_bits() -> Curve:
    series = {
        f"registers of {code.name}": [
            (bits, small_state(first_seed(), code, bits).loss("test"))
            for bits in (32, 64, 128, 256, STATE_BITS)
        ]
        for code in best_codes()
    }
    return Curve("bits of state", "test loss, nats per byte", series)


@artifact
def raw_tokens() -> Table:
    """Kneser-Ney stands in for the best reader of the last few tokens."""
    rows = []
    for count in (1, 2, 3, 4, 6):
        model = kneser_ney(teacher_tokens(), BYTES.vocab_size, order=count + 1)
        rows.append(
            [count, 8 * count, sum(len(level.keys) for level in model.levels), held_out_loss(model, "test")]
        )
    return Table(["tokens kept", "bits of state", "n-grams in the reader", "test loss"], rows)


def with_layer(layer: Layer, seed: int) -> Transformer:
    """A two-layer model whose second layer is of this kind. Compact kinds get the digit network's bytes."""
    model, generator = Transformer(TWO_LAYERS, seed), torch.Generator().manual_seed(seed)
    second = {name: w for name, w in matrices(model, "model").items() if name.startswith("blocks.1.")}
    if layer == "removed":
        del model.blocks[1]
    elif layer == "frozen":
        for name in second:
            model.get_submodule(name).requires_grad_(False)
    elif layer != "dense":
        swap(model, {name: _compact(layer, weights, generator) for name, weights in second.items()})
    return model


def _compact(layer: Layer, weights: torch.Tensor, generator: torch.Generator) -> Compact:
    shape, deviation = (len(weights), weights.shape[1]), weights.std().item()
    if layer == "as printed":
        return ClosedForm.printed(shape, deviation).requires_grad_(False)
    network = DigitNetwork.random(shape, SEED_UNITS, deviation, generator)
    return network if layer == "digit network" else _FITTED[layer].fit(weights, network.nbytes, generator)


@artifact
def _layered(layer: Layer, recipe: Recipe) -> tuple[Transformer, Run]:
    model = with_layer(layer, recipe.seed)
    run = fit(model, recipe, with_dev=recipe.seed != TUNING_SEED)
    return expanded(store(model.cpu())), run


def rate_loss(layer: Layer) -> Callable[[float], float]:
    def loss(rate: float) -> float:
        recipe = replace(RECIPE, adam_rate=rate, seed=TUNING_SEED)
        return Trained(*_layered(layer, recipe)).loss("dev", SMALL.context)

    return loss


def layered(layer: Layer, seed: int, tuned_as: Layer | None = None) -> Trained:
    """Trained end to end, with the seeds, embedding and norms at the rate that suits it or `tuned_as`."""
    rate = min(RATES, key=rate_loss(tuned_as or layer))
    return Trained(*_layered(layer, replace(RECIPE, adam_rate=rate, seed=seed)))


def layer_table(seed: int, arms: dict[Layer, Layer]) -> Table:
    """One row for each kind of layer, which takes the rate of the kind that it maps to."""
    rows = []
    for layer, tuned_as in arms.items():
        model = with_layer(layer, seed)
        size = sum(stored_bytes(part) for block in model.blocks[1:] for part in block.children())
        rows.append([layer, size, layered(layer, seed, tuned_as).loss("test")])
    return Table(["second layer", "its bytes", "test loss"], rows)


def rate_curve(*layers: Layer) -> Curve:
    series = {str(layer): [(rate, rate_loss(layer)(rate)) for rate in RATES] for layer in layers}
    return Curve("rate of the seeds, embedding and norms", "development loss", series)

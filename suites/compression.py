"""Whether a transformer's context and weights fit in the few Zeckendorf terms that the proposal hopes for.

Sizes are counted from float16, as the proposal counts them, and every model is rounded to its counted bytes
before it is scored. Losses are in nats per byte of test text.
"""

from functools import partial

import torch
from torch import nn

from harness import Table, at_least, at_most, claim, evidence, require, settings
from harness.reference.lm.pretrained import load_pretrained
from harness.reference.lm.scorer import score
from harness.reference.substrate.bases import ZeckendorfRank
from harness.reference.substrate.compact import Hashed, Integers, LowRank
from harness.reference.substrate.compression import Part
from harness.reference.substrate.state import StateModel, Stepper

from . import _small_models as small
from ._compressed import (
    NAMES,
    RIVALS,
    ZECKENDORF,
    better_zeckendorf,
    loss_on_trial,
    seed_rate,
    tuned_table,
    uncompressed_loss,
    untuned_curve,
)
from ._data import text
from ._teacher import TEACHERS, teacher
from ._training import BYTES

STATE, WEIGHTS = "Zeckendorf inference, piece 1", "Zeckendorf inference, piece 3"
RANK = "Zeckendorf inference, minimum viable proof"
HELPS = at_least(0.005)

keeps_loss = partial(claim, at_most(0.1), unit="nats", source=RANK, seeds=TEACHERS, tolerance=0.03)
helps = partial(claim, HELPS, unit="nats", tolerance=0.02)


@keeps_loss(source=STATE, full_only=True)
def state_matches_teacher(seed: int) -> float:
    """A learned state of 700 bits, updated token by token, predicts within 0.1 nats of the teacher.

    The teacher's shape and recipe, with 173 registers of four Zeckendorf digits in place of attention. They
    and the newest byte are the state. A model of bytes needs little context, as the last few bytes stored
    raw show, so this says little about a large model that reads thousands of tokens.
    """
    trained, rival = small.teacher_sized_state(seed).on_trial("the state"), teacher(seed)
    model = trained.model
    assert isinstance(model, StateModel)
    require(model.bits <= small.STATE_BITS, f"the state has {model.bits} bits")
    sample = text().test[:2000]
    stepped = score(Stepper(model, BYTES.start), BYTES, sample).nats
    evidence("loss on 2,000 characters, token by token from the packed state", stepped)
    evidence("the teacher's loss on them", lambda: score(rival.model, BYTES, sample, seed=0).nats)
    evidence("the teacher's loss", rival.loss("test"))
    evidence("loss against bits, at half the width", small.loss_against_bits)
    require(
        abs(stepped - score(model, BYTES, sample, seed=0).nats) < 0.05, "the packed state scores differently"
    )
    return trained.loss("test") - rival.loss("test")


@helps(source=STATE, implied=True, full_only=True)
def state_beats_binary(seed: int) -> float:
    """Writing the state in Zeckendorf form predicts better than plain binary of equal bits.

    Binary loss minus Zeckendorf loss, for 700 stored bits in four layers of width 64, trained for 400 steps.
    Each side takes the best of four kinds of register on development text. Counting information in place of
    stored bits, four Zeckendorf digits and three binary ones are the same register, and the gain is 0.
    """
    codes = (*small.ZECKENDORF_CODES, *small.BINARY_CODES)
    columns = ["register", "values", "development loss"]
    evidence("tuning", lambda: Table(columns, [[c.name, len(c.values), small.code_loss(c)] for c in codes]))
    evidence("loss against bits", small.loss_against_bits)
    evidence("the last tokens stored raw", small.raw_tokens)
    zeckendorf, binary = (
        small.small_state(seed, c).on_trial(c.name).loss("test") for c in small.best_codes()
    )
    return binary - zeckendorf


def _loss_added(seed: int, part: Part, ratio: float = 10) -> float:
    teacher(seed)  # first, or every sample would wait for the teacher that chooses the form
    method = better_zeckendorf(part, ratio)
    rivals = RIVALS if part == "model" else (LowRank, Integers) if settings().profile == "full" else ()
    evidence("form used", NAMES[method])
    evidence("its rate", lambda: seed_rate(method))
    evidence("the uncompressed model's rate", lambda: seed_rate(None))
    evidence("after fine-tuning", lambda: tuned_table(seed, part, (*ZECKENDORF, *rivals), ratio))
    if ratio == 10:
        evidence("without fine-tuning", lambda: untuned_curve(seed, part))
    return loss_on_trial(seed, part, method, ratio) - uncompressed_loss(seed)


@keeps_loss(full_only=True)
def head_10x(seed: int) -> float:
    """The head compresses tenfold by Zeckendorf rank for at most 0.1 nats.

    The head is untied and replaced by the better of two forms: waves at Fibonacci frequencies, and a small
    network over the Zeckendorf digits of the indices. The whole model is then fine-tuned briefly, and so is
    the uncompressed one. Most of a byte head's rows are never the answer, which makes it an easy case. The
    quick profile's fine-tuning is too brief to be fair to it.

    Tiny Shakespeare uses 65 of the 256 rows, and the uncompressed blocks can adapt to the new head, so
    gpt2_head_10x is the harder test.
    """
    return _loss_added(seed, "head")


@keeps_loss()
def ffn_10x(seed: int) -> float:
    """The feed-forward matrices compress tenfold by Zeckendorf rank for at most 0.1 nats.

    As for the head: the better of the two forms, after equal brief fine-tuning.
    """
    return _loss_added(seed, "feed_forward")


@keeps_loss()
def attention_10x(seed: int) -> float:
    """The attention matrices compress tenfold by Zeckendorf rank for at most 0.1 nats.

    As for the head: the better of the two forms, after equal brief fine-tuning.
    """
    return _loss_added(seed, "attention")


@keeps_loss()
def model_10x(seed: int) -> float:
    """The whole model compresses tenfold by Zeckendorf rank for at most 0.1 nats.

    Every matrix and the embedding, in the better of the two forms, after equal brief fine-tuning. The
    blocks' norms are folded into the matrices, and the last norm counts toward the size.
    """
    return _loss_added(seed, "model")


@claim(at_most(0.1), unit="nats", source=RANK, tolerance=0.03, full_only=True)
def gpt2_head_10x() -> float:
    """GPT-2's head compresses tenfold by Zeckendorf rank for at most 0.1 nats a token, without fine-tuning.

    Waves at Fibonacci frequencies, scored on the first 6,000 characters of the test text. The digit network
    is not tried: at this size it has 99,000 units, and each step of fitting it takes 46 TFLOP.
    """
    model, tokenizer = load_pretrained("openai-community/gpt2")
    sample, head = text().test[:6000], model.module.get_submodule("lm_head")
    weights = head.weight - head.weight.mean(0)  # type: ignore[operator]
    base = score(model, tokenizer, sample, stride=model.window, seed=0).nats
    rows: list[list[object]] = [["uncompressed", 1, 100, base, 0]]
    added = {}
    for method in (ZeckendorfRank, LowRank, Integers):
        compact = method.fit(weights, 2 * weights.numel() // 10, torch.Generator()).store()
        head.weight = matrix = nn.Parameter(compact.matrix(), requires_grad=False)
        added[method] = score(model, tokenizer, sample, stride=model.window, seed=0).nats - base
        kept = 100 * (1 - (matrix - weights).square().sum() / weights.square().sum())
        rows.append(
            [NAMES[method], 2 * weights.numel() / compact.nbytes, kept, base + added[method], added[method]]
        )
    evidence(
        "methods", Table(["method", "compression, ×", "variance kept, %", "test loss", "loss added"], rows)
    )
    return added[ZeckendorfRank]


@helps(source=RANK, implied=True, seeds=TEACHERS, tolerance=0.03, full_only=True)
def beats_svd(seed: int) -> float:
    """Zeckendorf rank keeps more of the model than a truncated SVD of equal bytes.

    The SVD's loss minus that of the better Zeckendorf form, with the whole model compressed tenfold and both
    fine-tuned alike. The SVD starts nearer the teacher, so the quick profile's few steps would favour it.
    The digit network takes the highest rate that is tried, so a higher one might suit it better.
    """
    method = better_zeckendorf("model", 10)
    evidence("after fine-tuning", lambda: tuned_table(seed, "model", (*ZECKENDORF, *RIVALS, Hashed), 10))
    return loss_on_trial(seed, "model", LowRank, 10) - loss_on_trial(seed, "model", method, 10)


def _layer_loss(layer: small.Layer, seed: int) -> float:
    return small.layered(layer, seed).on_trial(f"the {layer} layer").loss("test")


@helps(source=WEIGHTS, full_only=True)
def generator_learns(seed: int) -> float:
    """A layer whose weights are generated from a trained seed beats that layer frozen at random.

    The frozen layer's loss minus the generated one's, as the second of two layers of width 64, trained end
    to end for 400 steps. Each matrix comes from a network of 32 sines over the digits of its indices. It
    takes the highest rate that is tried, and even a dense layer gains little here, so the test is weak.
    """
    arms: dict[small.Layer, small.Layer] = {
        **dict.fromkeys(("dense", "removed", "frozen", "as printed"), "frozen"),
        **dict.fromkeys(("closed form", "digit network"), "digit network"),
    }
    evidence("first seed", lambda: small.layer_table(seed, arms))
    evidence("tuning", lambda: small.rate_curve("frozen", "digit network"))
    return _layer_loss("frozen", seed) - _layer_loss("digit network", seed)


@helps(source=WEIGHTS, implied=True, full_only=True)
def generator_beats_rivals(seed: int) -> float:
    """Generated weights beat low-rank and hashed weights of equal bytes.

    The loss of the rival that is better on development text, minus the digit network's, in the same model.
    """
    rivals: tuple[small.Layer, ...] = "low rank", "hashed"
    rival = min(rivals, key=lambda layer: min(map(small.rate_loss(layer), small.RATES)))
    evidence("the better rival", rival)
    evidence("first seed", lambda: small.layer_table(seed, {arm: arm for arm in ("digit network", *rivals)}))
    evidence("tuning", lambda: small.rate_curve("digit network", *rivals))
    return _layer_loss(rival, seed) - _layer_loss("digit network", seed)


@keeps_loss(source="Zeckendorf inference, 35B in 100 MB", proxy=True, tolerance=0.1)
def model_700x(seed: int) -> float:
    """A model keeps its loss within 0.1 nats at 700 times fewer bytes than float16.

    A proxy for 35 billion parameters in 100 MB: the teacher in about 2,300 bytes, after brief fine-tuning. A
    method whose smallest form is larger than that is left out. So small a model has far less to spare than
    one of 35 billion, so a failure here is weak evidence about that one.
    """
    return _loss_added(seed, "model", 700)

"""Builds, trains and weighs the models of the `size` suite."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import torch
from torch import nn

from harness import Curve, Table, artifact, evidence, require, settings
from harness.reference.formats import GF16
from harness.reference.igla import trainer
from harness.reference.igla.jepa import Jepa
from harness.reference.igla.packed import Packed, shapes
from harness.reference.igla.proposal import IGLA
from harness.reference.lm.protocol import Tokenizer
from harness.reference.lm.tokens import ByteTokenizer, gpt2_tokenizer
from harness.reference.lm.training import train
from harness.reference.lm.transformer import Transformer

from ._data import text

STEPS = 400
CLEAR_MARGIN = 0.3  # nats per token; not asked of a user's text, which may have nothing to learn

_RELOAD = """
import hashlib, json, os, sys
from harness.reference.formats import GF16
from harness.reference.igla.decoder import Decoder
from harness.reference.igla.packed import Packed
from harness.reference.igla.sampling import Sampling, generate

packed = Packed.load(sys.argv[1])
list(generate(Decoder(packed), packed.tokenizer.start, 8, Sampling()))
ours = [module for name, module in sys.modules.items() if name.partition(".")[0] == "harness"]
print(json.dumps({
    "weights": len(packed.codes),
    "weights_sha256": hashlib.sha256(GF16.decode(packed.codes)).hexdigest(),
    "source_bytes": sum(os.path.getsize(module.__file__) for module in ours),
}))
"""


@dataclass(frozen=True)
class Saved:
    content: bytes
    weights_sha256: str  # of the original weights, rounded to GF16 values without passing through codes


@dataclass(frozen=True)
class Reloaded:
    weights: int
    weights_sha256: str
    source_bytes: int


@dataclass(frozen=True)
class JepaBytes:
    encoder: int
    layers: int  # the encoder without its embedding
    predictor: int
    depth_ratio: float


@cache
def model_bytes(layers: int = IGLA.layers, gated: bool = False) -> int:
    return _weigh(Transformer(replace(IGLA, layers=layers, gated=gated)))


@cache
def jepa_bytes(gated: bool = False) -> JepaBytes:
    jepa = Jepa(replace(IGLA, gated=gated))
    encoder = _weigh(jepa.encoder)
    depths = len(jepa.encoder.blocks) / len(jepa.predictor)
    return JepaBytes(encoder, encoder - _weigh(jepa.encoder.embedding), _weigh(jepa) - encoder, depths)


def untrained(noise: bool) -> Saved:
    """The initial weights, or with `noise` values drawn evenly from all the finite codes."""
    model, random = Transformer(IGLA), np.random.default_rng(0)
    for weights in model.parameters() if noise else ():
        sizes = GF16.decode(random.integers(GF16.largest_code + 1, size=weights.shape, dtype=np.uint16))
        weights.detach().copy_(torch.from_numpy(sizes).copysign(weights.detach()))
    return _save(model, ByteTokenizer())


@artifact
def trained() -> Saved:
    """The full shape, trained briefly by the recipe of `harness igla train` on all but the test split."""
    corpus, tokenizer, device = text(), gpt2_tokenizer(), settings().device
    tokens = trainer.training_tokens(corpus, tokenizer, IGLA.context)
    steps = trainer.default_steps(len(tokens), trainer.TUNED_RECIPE.batch * IGLA.context)
    recipe = replace(trainer.TUNED_RECIPE, steps=min(steps, STEPS), seed=settings().seed)
    model = Transformer(trainer.TUNED, recipe.seed)
    run = train(model, tokens, recipe, device=device)
    require(not run.diverged, "the training diverged, so there are no trained weights to pack")
    saved = _save(model.cpu(), tokenizer)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.igla")).write_bytes(saved.content)
        ours, rival = trainer.against_unigram(Packed.load(path), tokens, corpus.test, device)
    rows = [[name, seen.nats, seen.bits_per_byte] for name, seen in (("reloaded", ours), ("unigram", rival))]
    evidence("test split", Table(["model", "nats per token", "bits per byte"], rows))
    evidence("tokens trained on", run.tokens)
    evidence("training", Curve("step", "nats per token", {"loss": list(enumerate(run.losses, start=1))}))
    require(
        settings().text or ours.nats < rival.nats - CLEAR_MARGIN,
        f"the model has hardly learnt: it scores {ours.nats:.2f} nats, and a unigram {rival.nats:.2f}",
    )
    return saved


def reload_in_fresh_process(content: bytes) -> Reloaded:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.igla")).write_bytes(content)
        done = subprocess.run([sys.executable, "-c", _RELOAD, path], capture_output=True, text=True)
    require(done.returncode == 0, f"a fresh process could not run the file: {done.stderr[-500:]}")
    return msgspec.json.decode(done.stdout, type=Reloaded)


def _save(model: Transformer, tokenizer: Tokenizer) -> Saved:
    weights, digest = model.state_dict(), hashlib.sha256()
    for name in shapes(model.architecture):
        digest.update(GF16.round(weights[name].numpy()).data)
    return Saved(Packed.of(model, tokenizer).to_bytes(), digest.hexdigest())


def _weigh(module: nn.Module) -> int:
    return sum(GF16.encode(weights.detach().numpy()).nbytes for weights in module.parameters())

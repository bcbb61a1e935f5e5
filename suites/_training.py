"""Byte-level transformers, trained on the run's text and scored on text that they have not seen."""

import math
from dataclasses import dataclass
from typing import Literal

from harness import artifact, settings, withhold_pass
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.scorer import Model, score
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.training import Run, Trainable, train
from harness.reference.lm.transformer import Transformer

from ._data import text

Split = Literal["dev", "test"]

BYTES = ByteTokenizer()
UNIFORM_LOSS = math.log(BYTES.vocab_size)


@dataclass(frozen=True)
class Trained:
    """A model, on the CPU, and the run that made it."""

    model: Transformer
    run: Run

    def loss(self, split: Split, stride: int | None = None) -> float:
        """Nats per byte. A diverged model scores as a uniform guess."""
        return UNIFORM_LOSS if self.run.diverged else held_out_loss(self.model, split, stride)

    def on_trial(self, name: str) -> Trained:
        """Itself, for a model that a verdict rests on: if it diverged, the claim cannot pass.

        That holds for a rival too, since beating a broken rival shows nothing. Tuning and evidence may
        diverge freely.
        """
        if self.run.diverged:
            withhold_pass(f"the training of {name} diverged")
        return self


def trained(architecture: Architecture, recipe: Recipe, with_dev: bool = False) -> Trained:
    """A transformer, trained once and cached. The recipe's seed sets its weights and the data order."""
    return Trained(*_training(architecture, recipe, with_dev))


@artifact
def _training(architecture: Architecture, recipe: Recipe, with_dev: bool) -> tuple[Transformer, Run]:
    model = Transformer(architecture, recipe.seed)
    run = fit(model, recipe, with_dev)
    return model.cpu(), run


def fit(model: Trainable, recipe: Recipe, with_dev: bool = False) -> Run:
    """Train in place on the training split and, once tuning is over, on the development split too."""
    corpus = text()
    tokens = BYTES.encode(corpus.train + corpus.dev if with_dev else corpus.train)
    return train(model, tokens, recipe, device=settings().device)


@artifact
def held_out_loss(model: Model, split: Split, stride: int | None = None) -> float:
    """The scorer's nats per byte on a whole split. Windows overlap by half unless `stride` is given."""
    corpus = text()
    return score(model, BYTES, corpus.dev if split == "dev" else corpus.test, stride=stride, seed=0).nats

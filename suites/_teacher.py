"""The transformer that the Zeckendorf methods learn from and are measured against.

Its positions are sines and cosines of residues modulo Fibonacci numbers, as in the proposal. Its recipe is
fixed, so it trains on the development text too, as does every method and rival once that is tuned.
"""

from harness import settings
from harness.claims.declare import MAX_SEEDS
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.protocol import Tokens
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.transformer import count_parameters

from ._data import text
from ._training import BYTES, Trained, trained

TEACHERS = 3  # the seed cap of every claim that needs one


def teacher_architecture() -> Architecture:
    return Architecture(context=128 if settings().profile == "full" else 64, positions="residues")


def teacher_recipe(seed: int) -> Recipe:
    steps, batch, warmup = (1500, 32, 50) if settings().profile == "full" else (200, 16, 10)
    return Recipe(
        steps, batch=batch, optimizer="muon", learning_rate=0.02, warmup=warmup, weight_decay=0.1, seed=seed
    )


def teacher(seed: int) -> Trained:
    """Trained once and cached. Each call gives a copy, which the caller may change."""
    return trained(teacher_architecture(), teacher_recipe(seed), with_dev=True).on_trial("the teacher")


def first_seed() -> int:
    """The seed of a run's first sample. A claim that needs only one teacher shares that one."""
    return settings().seed * MAX_SEEDS


def teacher_bytes() -> int:
    """The size of its weights in float32."""
    return 4 * count_parameters(teacher_architecture())


def teacher_tokens() -> Tokens:
    """The text that it trains on."""
    corpus = text()
    return BYTES.encode(corpus.train + corpus.dev)

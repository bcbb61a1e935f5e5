"""The transformer that the Zeckendorf methods learn from and are measured against.

Its recipe is fixed, so it trains on the development text too, as does every method and rival once tuned.
"""

from dataclasses import replace

from harness import settings
from harness.claims.declare import MAX_SEEDS
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.protocol import Tokens
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.transformer import count_parameters
from harness.reference.substrate.trie_teacher import TEACHER, TEACHER_RECIPE

from ._data import text
from ._training import BYTES, Trained, trained

TEACHERS = 3  # the seed cap of every claim that needs one


def teacher_architecture() -> Architecture:
    return TEACHER if settings().profile == "full" else replace(TEACHER, context=64)


def teacher_recipe(seed: int) -> Recipe:
    recipe = replace(TEACHER_RECIPE, seed=seed)
    return recipe if settings().profile == "full" else replace(recipe, steps=200, batch=16, warmup=10)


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

"""The proposal's teacher: about 800,000 weights, with positions as residues modulo Fibonacci numbers."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from harness.reference.lm.architecture import Architecture
from harness.reference.lm.protocol import Tokens
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.training import Run, train
from harness.reference.lm.transformer import Transformer

TEACHER = Architecture(context=128, positions="residues")
TEACHER_RECIPE = Recipe(1500, batch=32, optimizer="muon", learning_rate=0.02, warmup=50, weight_decay=0.1)

_PASSES = 6  # as the recipe makes over a megabyte


def recipe_for(tokens: int, steps: int | None = None) -> Recipe:
    """The recipe for a text of this length. A short text gets smaller batches, and so more steps."""
    batch = min(max(tokens // 30_000, 4), TEACHER_RECIPE.batch)
    wanted = math.ceil(_PASSES * tokens / (batch * TEACHER.context))
    steps = steps or min(wanted, TEACHER_RECIPE.steps or wanted)
    return replace(TEACHER_RECIPE, steps=steps, batch=batch, warmup=min(TEACHER_RECIPE.warmup, steps // 10))


def checkpoint_name(tokens: Tokens, recipe: Recipe) -> str:
    digest = hashlib.sha256(repr(recipe).encode())
    digest.update(tokens.data)
    return f"teacher-{digest.hexdigest()[:12]}.checkpoint"


def train_teacher(
    tokens: Tokens, recipe: Recipe, checkpoint: Path, device: str, on_step: Callable[[Run], None]
) -> Transformer:
    """A teacher for a text's bytes. A checkpoint that exists is resumed, or reused if it is complete."""
    model = Transformer(TEACHER, recipe.seed)
    if train(model, tokens, recipe, device=device, checkpoint=checkpoint, on_step=on_step).diverged:
        raise ValueError("the teacher's training diverged on this text; name another teacher with --model")
    return model

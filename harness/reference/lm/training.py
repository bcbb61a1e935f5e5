"""The one training loop."""

import hashlib
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from time import perf_counter
from typing import Any, Protocol, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .checkpoints import Checkpoint, Run
from .optimizers import make_optimizers
from .recipe import Recipe

__all__ = ["Recipe", "Run", "Trainable", "find_device", "train", "windows"]

TokenArray = NDArray[np.integer[Any]]


class Trainable(Protocol):
    """A torch module that turns (batch, context + 1) tokens into a loss."""

    context: int
    vocabulary: int

    def loss(self, windows: Tensor) -> Tensor: ...


def train(
    model: Trainable,
    tokens: TokenArray,
    recipe: Recipe,
    *,
    device: str = "cpu",
    checkpoint: Path | None = None,
    checkpoint_seconds: float = 30,
    on_step: Callable[[Run], None] | None = None,
) -> Run:
    """Train `model` in place, and leave it on `device` in evaluation mode.

    A `checkpoint` that exists is resumed. It is rewritten every `checkpoint_seconds` and at the end.
    Divergence is an outcome, not an error: see `Run.diverged`.
    """
    _check_tokens(model, tokens)
    place = find_device(device)
    module = cast(nn.Module, model).to(place)
    optimizers = make_optimizers(module, recipe)
    file = (
        Checkpoint(checkpoint, _identity(module, tokens, recipe), module, optimizers) if checkpoint else None
    )
    run = file.restore() if file and file.path.exists() else Run()
    saved_at = run.seconds
    batches = windows(tokens, model.context, recipe.batch, recipe.seed, start=run.steps)
    # Freeing a block this large teaches glibc to keep a step's memory for the next, which saves page faults.
    np.empty(31 << 20, np.uint8)
    module.train()
    try:
        with torch.random.fork_rng([] if place.type == "cpu" else [place]), torch.enable_grad():
            while not run.diverged and run.steps < (total := recipe.expected_steps(run.steps, run.seconds)):
                started = perf_counter()
                # Dropout then depends only on the step, and no random state needs saving.
                torch.manual_seed(int(np.random.SeedSequence([recipe.seed, run.steps]).generate_state(1)[0]))
                loss = _step(
                    model, next(batches).to(place), optimizers, recipe, recipe.rate(run.steps, total)
                )
                run.seconds += perf_counter() - started
                if not math.isfinite(loss):
                    run.diverged = True
                    break
                run.losses.append(loss)
                run.tokens += recipe.batch * model.context
                if file and run.seconds - saved_at >= checkpoint_seconds:
                    file.save(run)
                    saved_at = run.seconds
                if on_step:
                    on_step(run)
    finally:
        module.eval().zero_grad()
    if file and not run.diverged:
        file.save(run)
    run.diverged = run.diverged or _blew_up(module, run, model.vocabulary)
    return run


def windows(tokens: TokenArray, context: int, batch: int, seed: int, start: int = 0) -> Iterator[Tensor]:
    """Endless batches of shape (batch, context + 1), from step `start` on.

    Each epoch cuts the text at a new offset and shuffles the pieces, so none repeats before all are seen.
    """
    count = max(1, len(tokens) // context - 1)
    slack = len(tokens) - count * context

    def starts() -> Iterator[int]:
        first_epoch, skipped = divmod(start * batch, count)
        for epoch in itertools.count(first_epoch):
            random = np.random.default_rng([seed, epoch])
            yield from (random.integers(slack) + context * random.permutation(count))[skipped:]
            skipped = 0

    pieces = (tokens[first : first + context + 1] for first in starts())
    while True:
        yield torch.from_numpy(np.stack(list(itertools.islice(pieces, batch)), dtype=np.int64))


def find_device(name: str) -> torch.device:
    """The torch device called `name`, once it has been seen to hold a number."""
    try:
        torch.zeros(1, device=name).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).splitlines()[0].split(". ")[0]
        raise ValueError(f"device {name!r} is not available: {reason}") from error
    return torch.device(name)


def _step(
    model: Trainable, batch: Tensor, optimizers: list[torch.optim.Optimizer], recipe: Recipe, rate: float
) -> float:
    """Take one step and return the loss, or return NaN and take none if loss or gradient is not finite."""
    module = cast(nn.Module, model)
    module.zero_grad()
    loss = model.loss(batch)
    loss.backward()  # type: ignore[no-untyped-call]
    norm = nn.utils.clip_grad_norm_(module.parameters(), recipe.clip)
    if not (loss + norm).isfinite():
        return math.nan
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * rate / recipe.learning_rate
        optimizer.step()
    return loss.item()


def _blew_up(module: nn.Module, run: Run, vocabulary: int) -> bool:
    """Whether a run that kept a finite loss ended clearly worse than both its start and a uniform guess."""
    worse = run.final_loss > 1.05 * max(run.losses[0], math.log(vocabulary))
    return worse or not all(weights.isfinite().all() for weights in module.parameters())


def _check_tokens(model: Trainable, tokens: TokenArray) -> None:
    if len(tokens) <= model.context:
        raise ValueError(
            f"too little text: {len(tokens):,} tokens, and training needs at least {model.context + 1:,}"
        )
    if tokens.min() < 0 or tokens.max() >= model.vocabulary:
        raise ValueError(
            f"tokens run from {tokens.min()} to {tokens.max()}, outside a vocabulary of {model.vocabulary}"
        )


def _identity(module: nn.Module, tokens: TokenArray, recipe: Recipe) -> dict[str, str]:
    """What a resumed run must share with the saved one. The budget may change, so a run can be extended."""
    settings = {
        name: str(value) for name, value in asdict(recipe).items() if name not in ("steps", "seconds")
    }
    shapes = {name: tuple(value.shape) for name, value in module.state_dict().items()}
    return settings | {
        "text": hashlib.sha256(np.ascontiguousarray(tokens).data).hexdigest(),
        "architecture": f"{getattr(module, 'architecture', '')} {shapes}",
    }

"""How a model is trained: optimiser, learning-rate schedule, batch and budget."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from harness.reference.golden import PHI, WARMUP_STEPS, tau

Optimizer = Literal["adamw", "sgd", "muon"]
Schedule = Literal["cosine", "phi", "constant"]


@dataclass(frozen=True)
class Recipe:
    """Training ends after `steps` or `seconds`, whichever comes first. Only a step budget is repeatable."""

    steps: int | None = 1000
    seconds: float | None = None
    batch: int = 8  # windows a step, each as long as the model's context
    optimizer: Optimizer = "adamw"
    learning_rate: float = 3e-3  # the peak
    schedule: Schedule = "cosine"
    warmup: int = WARMUP_STEPS
    momentum: float = 0.9  # also AdamW's β₁
    weight_decay: float = 0.01  # on matrices only
    clip: float = 1.0  # largest gradient norm
    adam_rate: float = 1e-2  # under Muon, the peak for what AdamW still trains: embedding, head and norms
    seed: int = 0  # of the data order and dropout

    def __post_init__(self) -> None:
        if self.steps is None and self.seconds is None:
            raise ValueError("training needs a budget, in steps or in seconds")
        for name in ("steps", "seconds", "batch", "learning_rate", "clip", "adam_rate"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be positive and finite, got {value}")
        for name in ("warmup", "momentum", "weight_decay", "seed"):
            if not getattr(self, name) >= 0:
                raise ValueError(f"{name} cannot be negative, got {getattr(self, name)}")
        for name, choices in (("optimizer", get_args(Optimizer)), ("schedule", get_args(Schedule))):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, got {getattr(self, name)!r}")

    def rate(self, step: int, total: int) -> float:
        """The learning rate at `step`, counted from 0, of a run of `total` steps.

        The warm-up's last step is at the peak, and the decay is timed from there.
        """
        since_peak = step + 1 - self.warmup
        if since_peak < 0:
            share = (step + 1) / self.warmup
        elif self.schedule == "phi":
            share = PHI ** (-since_peak / tau(total))
        elif self.schedule == "cosine":
            share = (1 + math.cos(math.pi * since_peak / (total + 1 - self.warmup))) / 2
        else:
            share = 1
        return self.learning_rate * share

    def expected_steps(self, steps_done: int, seconds_spent: float) -> int:
        """The length of the run at its pace so far, which lets a schedule end with a time budget."""
        if self.seconds is None:
            return self.steps or 0
        if seconds_spent >= self.seconds:
            return steps_done
        at_pace = math.ceil(steps_done * self.seconds / seconds_spent) if steps_done else self.warmup + 1
        return min(at_pace, self.steps or at_pace)

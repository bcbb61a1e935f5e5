"""The shape of a transformer. Every variant is a field of one frozen record."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from harness.reference.golden import Sectors, fibonacci

Positions = Literal["rotary", "sinusoidal", "residues"]

NORM_EPSILON = 1e-6
ROTARY_BASE = 10_000.0
STANDARD_DEVIATIONS = Sectors(0.02, 0.02, 0.02, 0.02)
FIBONACCI_MODULI = tuple(fibonacci(n) for n in range(5, 13))


@dataclass(frozen=True)
class Architecture:
    """A decoder with RMS norms and no biases. The defaults give a byte model of 820,352 weights."""

    vocabulary: int = 256
    context: int = 256
    width: int = 128
    heads: int = 4
    feed_forward: int = 512
    layers: int = 4
    gated: bool = False  # SwiGLU with three matrices, in place of GELU with two
    tied: bool = True  # the head is the embedding
    positions: Positions = "rotary"
    moduli: tuple[int, ...] = FIBONACCI_MODULI  # periods of the "residues" positions
    position_amplitude: float = 0.05  # of added positions; at 1 they drown the initial embedding
    distances: tuple[int, ...] | None = None  # how far back a token looks; None is dense attention
    attention_scale: float | None = None  # None is 1/√head_width
    deviations: Sectors = STANDARD_DEVIATIONS  # of the initial weights
    dropout: float = 0.0  # on the embedding and on each branch's output

    def __post_init__(self) -> None:
        for name in ("vocabulary", "context", "width", "heads", "feed_forward", "layers"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, got {getattr(self, name)}")
        if self.width % (2 * self.heads):
            raise ValueError(f"a width of {self.width} does not split into {self.heads} heads of even width")
        if self.positions not in get_args(Positions):
            raise ValueError(f"positions must be one of {get_args(Positions)}, got {self.positions!r}")
        if min(self.moduli, default=0) < 2:
            raise ValueError(f"moduli must be at least 2, got {self.moduli}")
        if min(self.distances or [0]) < 0:
            raise ValueError(f"a negative distance would see the future, got {self.distances}")
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout must be at least 0 and under 1, got {self.dropout}")

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def scale(self) -> float:
        """The factor on the product of a query and a key."""
        return 1 / math.sqrt(self.head_width) if self.attention_scale is None else self.attention_scale

    @property
    def visible(self) -> tuple[int, ...] | None:
        """The distances in use, ascending. They include 0, or the first token would have nothing to see."""
        return None if self.distances is None else tuple(sorted({0, *self.distances}))

    @property
    def unbounded(self) -> bool:
        """Whether the model can read past `context`: it can when it sees only fixed, relative positions."""
        return self.distances is not None and self.positions == "rotary"

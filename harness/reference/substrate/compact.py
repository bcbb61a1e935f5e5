"""Matrices held as fewer numbers than they have entries, and the ordinary ways of doing that."""

import math
from abc import ABC, abstractmethod
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from harness.reference.lm.products import project

TILE = 32  # rows made at a time when decoding
_BULK_VALUES = 1 << 22  # entries made at a time when the whole matrix is wanted

Shape = tuple[int, int]  # outputs, inputs


class TooFewBytes(ValueError):
    """A method's smallest form of a matrix is over the budget."""


class Compact(nn.Module, ABC):
    """Stands in for a bias-free `nn.Linear`. All that it stores is one flat `seed`.

    A seed starts with values of about one size whatever the method, so one learning rate suits all of them.
    Being flat, it is trained by AdamW even under Muon.
    """

    def __init__(self, shape: Shape, seed: Tensor) -> None:
        super().__init__()
        self.shape = shape
        self.seed = nn.Parameter(seed)

    @classmethod
    @abstractmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        """The nearest form of `weights` that the method finds within `budget` bytes."""

    @abstractmethod
    def rows(self, index: Tensor) -> Tensor:
        """These rows of the matrix, in float32."""

    @property
    def nbytes(self) -> int:
        """The size of the seed once it is stored."""
        return 2 * len(self.seed)

    def store(self) -> Self:
        """End training, and keep the seed in `nbytes` bytes."""
        return self.half().requires_grad_(False).eval()

    def matrix(self) -> Tensor:
        return torch.cat([self.rows(index) for index in self.tiles(max(1, _BULK_VALUES // self.shape[1]))])

    def tiles(self, size: int) -> tuple[Tensor, ...]:
        return torch.split(torch.arange(self.shape[0], device=self.seed.device), size)

    def multiply(self, x: Tensor) -> Tensor:
        """`x @ matrix.T` without ever holding the matrix."""
        return torch.cat([F.linear(x, self.rows(index)) for index in self.tiles(TILE)], dim=-1)

    def forward(self, x: Tensor) -> Tensor:
        # Over a batch, making the matrix once is cheaper, and its gradient is needed anyway.
        return project(x, self.matrix()) if self.training else self.multiply(x)


class Lookup(nn.Module):
    """A compact matrix in place of an `nn.Embedding`."""

    def __init__(self, table: Compact) -> None:
        super().__init__()
        self.table = table

    def forward(self, tokens: Tensor) -> Tensor:
        if self.training:
            return F.embedding(tokens, self.table.matrix())
        return self.table.rows(tokens.flatten()).view(*tokens.shape, -1)


def count_within(budget: int, values_each: int, shape: Shape) -> int:
    """How many pieces of `values_each` float16 values fit the budget. At least one must."""
    if budget < 2 * values_each:
        raise TooFewBytes(
            f"{budget:,} bytes are too few for a {shape[0]} × {shape[1]} matrix: "
            f"this method needs {2 * values_each:,}"
        )
    return budget // (2 * values_each)


class LowRank(Compact):
    """A product of two thin matrices. `fit` is the truncated singular value decomposition."""

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        shape = len(weights), weights.shape[1]
        rank = count_within(budget, sum(shape), shape)
        left, values, right = torch.linalg.svd(weights, full_matrices=False)
        return cls(shape, (torch.cat([left, right.T])[:, :rank] * values[:rank].sqrt()).flatten())

    def rows(self, index: Tensor) -> Tensor:
        left, right = self._factors()
        return left[index].float() @ right.float().T

    def multiply(self, x: Tensor) -> Tensor:
        left, right = self._factors()
        return x @ right.float() @ left.float().T

    def _factors(self) -> tuple[Tensor, ...]:
        return torch.split(self.seed.view(sum(self.shape), -1), list(self.shape))


class Hashed(Compact):
    """A hash of each entry's place gives it a sign and one of a few shared values (HashedNets)."""

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        shape = len(weights), weights.shape[1]
        made = cls(shape, torch.zeros(count_within(budget, 1, shape)))
        buckets, signs = (part.flatten() for part in made._places(torch.arange(len(weights))))
        sums = torch.bincount(buckets, signs * weights.flatten(), len(made.seed))
        made.seed.data = sums / torch.bincount(buckets, minlength=len(made.seed)).clamp(min=1)
        return made

    def rows(self, index: Tensor) -> Tensor:
        buckets, signs = self._places(index)
        return self.seed.index_select(0, buckets.flatten()).view_as(signs) * signs

    def _places(self, index: Tensor) -> tuple[Tensor, Tensor]:
        mixed = index[:, None] * self.shape[1] + torch.arange(self.shape[1], device=index.device)
        for _ in range(2):
            mixed = (mixed ^ mixed >> 16) * 0x45D9F3B & 0xFFFFFFFF
        mixed ^= mixed >> 16
        return (mixed >> 1) % len(self.seed), 1.0 - 2.0 * (mixed & 1)


class Integers(Compact):
    """Evenly spaced levels under one scale, with as many codes in a byte as the budget needs.

    The formats' `ScaledInteger` stops at two bits, and a tenth of float16 is 1.6: five ternary codes a byte.
    Training moves the unrounded values, with the gradient passed straight through the rounding.
    """

    scale: Tensor

    def __init__(self, shape: Shape, seed: Tensor, per_byte: int) -> None:
        super().__init__(shape, seed)
        self.per_byte, self.levels = per_byte, int(256 ** (1 / per_byte) + 1e-9)
        self.register_buffer("scale", torch.ones((), dtype=torch.float16))

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        """The codes fill the budget, so the scale and rounding may put it three bytes over."""
        per_byte = math.ceil(weights.numel() / (budget + 1))
        if per_byte > 8:
            raise TooFewBytes(f"{budget:,} bytes are less than a bit for each of {weights.numel():,} weights")
        made = cls((len(weights), weights.shape[1]), weights.flatten().clone(), per_byte)
        sample = weights.flatten()[:: max(1, weights.numel() // 65_521)]

        def error(scale: Tensor) -> float:
            made.scale = scale
            return F.mse_loss(made._values(made._codes(sample)), sample).item()

        # With few levels it pays to clip the largest weights.
        widest = 2 * weights.abs().max() / (made.levels - 1)
        made.scale = min((widest * torch.logspace(-2, 0, 33)).half().clamp(min=1e-7), key=error)
        return made

    @property
    def nbytes(self) -> int:
        return math.ceil(math.prod(self.shape) / self.per_byte) + self.scale.nbytes

    def store(self) -> Self:
        if self.seed.is_floating_point():
            codes = F.pad(self._codes(self.seed.detach()).long(), (0, -len(self.seed) % self.per_byte))
            packed = (codes.view(-1, self.per_byte) * self._places()).sum(1)
            self.seed = nn.Parameter(packed.byte(), requires_grad=False)
        return self.eval()

    def rows(self, index: Tensor) -> Tensor:
        if self.seed.is_floating_point():
            exact = self.seed.view(self.shape)[index]
            return exact + (self._values(self._codes(exact)) - exact).detach()
        entries = index[:, None] * self.shape[1] + torch.arange(self.shape[1], device=index.device)
        packed = self.seed[entries // self.per_byte]
        return self._values(packed // self._places()[entries % self.per_byte] % self.levels)

    def _places(self) -> Tensor:
        return self.levels ** torch.arange(self.per_byte, device=self.seed.device)

    def _codes(self, values: Tensor) -> Tensor:
        return (values / self.scale.float() + (self.levels - 1) / 2).round().clamp(0, self.levels - 1)

    def _values(self, codes: Tensor) -> Tensor:
        return (codes - (self.levels - 1) / 2) * self.scale.float()

"""Matrices as coefficients over fixed bases: Zeckendorf rank, and random bases as its control."""

import math
from abc import abstractmethod
from functools import cache
from typing import Self

import torch
from torch import Tensor

from harness.reference.golden.zeckendorf import to_digits
from harness.reference.lm.products import product, project

from .compact import Compact, Shape, count_within

_FIT_ROWS = 4096


class OverBases(Compact):
    """left · core · rightᵀ. Only the core is stored: the bases are made again whenever they are needed."""

    def __init__(self, shape: Shape, seed: Tensor, core: Shape) -> None:
        super().__init__(shape, seed)
        self.core = core

    @staticmethod
    @abstractmethod
    def basis(length: int, count: int, index: Tensor) -> Tensor:
        """These entries of the first `count` vectors, as columns of length about 1."""

    def rows(self, index: Tensor) -> Tensor:
        left = self.basis(self.shape[0], self.core[0], index)
        return project(project(left, self.seed.view(self.core).float().T), self._whole(1))

    def multiply(self, x: Tensor) -> Tensor:
        inner = x @ self._whole(1) @ self.seed.view(self.core).float().T
        return inner @ self._whole(0).T

    def _whole(self, axis: int) -> Tensor:
        index = torch.arange(self.shape[axis], device=self.seed.device)
        return self.basis(self.shape[axis], self.core[axis], index)


class ZeckendorfRank(OverBases):
    """Sine and cosine pairs at the first K Fibonacci frequencies along each axis, from the constant on.

    A frequency is in cycles per axis. One that aliases to an earlier one is passed over and costs nothing.
    Aliasing leaves too few for a large budget, so the others follow, fewest Zeckendorf terms first.
    """

    @staticmethod
    def basis(length: int, count: int, index: Tensor) -> Tensor:
        frequencies, is_sine = torch.tensor(waves(length)[:count], device=index.device).T
        angles: Tensor = (index[:, None] * frequencies % length) * (2 * math.pi / length)
        angles -= is_sine * (math.pi / 2)
        return angles.cos_().mul_((torch.where(2 * frequencies % length == 0, 1, 2) / length).sqrt())

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        shape = len(weights), weights.shape[1]
        core = _largest_core(budget, shape)
        made = cls(shape, torch.zeros(math.prod(core)), core)
        # The waves are orthonormal, so projecting on them is the best fit.
        across = weights @ made._whole(1)
        for index in made.tiles(_FIT_ROWS):
            made.seed.data += product(across[index].T, cls.basis(shape[0], core[0], index)).T.flatten()
        return made


class RandomBases(OverBases):
    """Normal vectors from a fixed random seed, in place of the waves."""

    @staticmethod
    def basis(length: int, count: int, index: Tensor) -> Tensor:
        vectors = torch.randn(length, count, generator=torch.Generator().manual_seed(length))
        return vectors.to(index.device)[index] / math.sqrt(length)

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        shape = len(weights), weights.shape[1]
        core = _largest_core(budget, shape)
        made = cls(shape, torch.zeros(math.prod(core)), core)
        left, right = (torch.linalg.pinv(made._whole(axis)) for axis in (0, 1))
        made.seed.data = (left @ weights @ right.T).flatten()
        return made


@cache
def waves(length: int) -> tuple[tuple[int, bool], ...]:
    """An orthogonal basis for `length` points, Fibonacci frequencies first: (frequency, is a sine)."""
    found: dict[int, None] = {}
    first = current, following = 0, 1 % length
    while not found or (current, following) != first:
        found[min(current, length - current)] = None
        current, following = following, (current + following) % length
    found |= dict.fromkeys(to_digits(range(length // 2 + 1)).sum(1).argsort(stable=True).tolist())
    return tuple((f, sine) for f in found for sine in (False, True) if not sine or 2 * f % length)


def _largest_core(budget: int, shape: Shape) -> Shape:
    """As square as can be. When one axis runs out of vectors, the other gets the rest of the budget."""
    values = count_within(budget, 1, shape)
    side = min(math.isqrt(values), *shape)
    rows = min(shape[0], values // side)
    return rows, min(shape[1], values // rows)

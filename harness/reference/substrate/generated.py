"""Generated weights: W[i, j] = f(Zeckendorf(i), Zeckendorf(j), seed), computed when needed."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from harness.reference.golden import PHI
from harness.reference.golden.zeckendorf import digit_count, to_digits
from harness.reference.lm.products import project

from .compact import Compact, Shape, count_within

# Radians for a seed value of 1. Training must turn phases much further than it moves an ordinary weight.
_RADIANS = 8.0
_UNITS = 16  # hidden units evaluated at a time when decoding
_FIT_STEPS, _FIT_RATE = 60, 0.05


def digits(index: Tensor, length: int) -> Tensor:
    """The Zeckendorf digits of indices below `length`, as floats. A table of them would outweigh a seed."""
    found = to_digits(index.cpu().numpy(), digit_count(length - 1))
    return torch.from_numpy(found.astype(np.float32)).to(index.device)


class ClosedForm(Compact):
    """A sum of terms a · cos(2π · Σ s·Z(i)·Z(j) / φ^π + b), where Σ runs over the digits.

    The proposal's formula is one term with b = 0 and every s = 1. Each term trains its own a, b and s.
    """

    @classmethod
    def printed(cls, shape: Shape, amplitude: float) -> Self:
        turns = [2 * math.pi / PHI**math.pi / _RADIANS] * digit_count(min(shape) - 1)
        return cls(shape, torch.tensor([amplitude, 0, *turns]))

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        """The printed formula and random terms, at the size of the weights. Training does the rest."""
        shape = len(weights), weights.shape[1]
        first = cls.printed(shape, 1).seed.data
        terms = _random_phases(count_within(budget, len(first), shape), len(first), generator)
        terms[0] = first
        terms[:, 0] = weights.std() * math.sqrt(2 / len(terms))
        return cls(shape, terms.flatten())

    def rows(self, index: Tensor) -> Tensor:
        # Digits that only the longer axis has are multiplied by zero.
        shared = digit_count(min(self.shape) - 1)
        left = digits(index, self.shape[0])[:, :shared]
        right = digits(torch.arange(self.shape[1], device=index.device), self.shape[1])[:, :shared]
        total = left.new_zeros(len(index), self.shape[1])
        for term in self.seed.view(-1, 2 + shared).float():
            phases = _RADIANS * term[1:]
            total = total + term[0] * torch.addmm(phases[0], left * phases[1:], right.T).cos()
        return total


class DigitNetwork(Compact):
    """A network with one layer of sines over both indices' digits: Σ v · sin(a·Z(i) + b·Z(j) + c).

    The sine of a sum splits into a factor for i and a factor for j. A product with a vector therefore costs
    (rows + columns) × units, where making each weight would cost rows × columns × units.
    """

    @classmethod
    def random(cls, shape: Shape, units: int, deviation: float, generator: torch.Generator) -> Self:
        """A matrix whose entries have about this deviation."""
        seed = _random_phases(units, cls.unit_values(shape), generator)
        seed[:, 0] = deviation * math.sqrt(2)
        return cls(shape, seed.flatten())

    @staticmethod
    def unit_values(shape: Shape) -> int:
        return 2 + sum(digit_count(length - 1) for length in shape)

    @classmethod
    def fit(cls, weights: Tensor, budget: int, generator: torch.Generator) -> Self:
        shape = len(weights), weights.shape[1]
        made = cls.random(shape, count_within(budget, cls.unit_values(shape), shape), 0, generator)
        optimizer = torch.optim.Adam([made.seed], _FIT_RATE, betas=(0.8, 0.9), fused=True)
        target = weights / (size := weights.square().mean().sqrt().clamp(min=1e-12)) / _RADIANS
        with torch.enable_grad():
            for step in range(_FIT_STEPS):
                optimizer.param_groups[0]["lr"] = _FIT_RATE * (1 - step / _FIT_STEPS)
                optimizer.zero_grad()
                F.mse_loss(made.matrix(), target, reduction="sum").backward()  # type: ignore[no-untyped-call]
                optimizer.step()
        made.zero_grad()
        made.seed.data.view(-1, cls.unit_values(shape))[:, 0] *= size * _RADIANS
        return made

    def rows(self, index: Tensor) -> Tensor:
        ((left, right),) = self._factors(index, len(self.seed))
        return project(left, right)

    def multiply(self, x: Tensor) -> Tensor:
        total = x.new_zeros(*x.shape[:-1], self.shape[0])
        for left, right in self._factors(torch.arange(self.shape[0], device=x.device), _UNITS):
            total += x @ right @ left.T
        return total

    def _factors(self, index: Tensor, units: int) -> Iterator[tuple[Tensor, Tensor]]:
        """For so many units at a time, two thin matrices whose product is those units' share."""
        of_rows = digits(index, self.shape[0])
        of_columns = digits(torch.arange(self.shape[1], device=index.device), self.shape[1])
        seed = self.seed.view(-1, self.unit_values(self.shape))
        for part in torch.split(seed, units):
            v, c, a, b = torch.split(part.float().T, [1, 1, of_rows.shape[1], of_columns.shape[1]])
            i, j = torch.addmm(_RADIANS * c, of_rows, _RADIANS * a), of_columns @ (_RADIANS * b)
            v = v / math.sqrt(len(seed))
            yield torch.cat([i.sin(), i.cos()], 1), torch.cat([v * j.cos(), v * j.sin()], 1)


def _random_phases(count: int, each: int, generator: torch.Generator) -> Tensor:
    return torch.empty(count, each).uniform_(-math.pi / _RADIANS, math.pi / _RADIANS, generator=generator)

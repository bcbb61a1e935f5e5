"""Small integer registers that a token nudges, and the codes in which they are written."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from harness.reference.golden import fibonacci
from harness.reference.golden.zeckendorf import from_digits, to_digits
from harness.reference.lm.kernels import Floats, serial_kernel

Digits = NDArray[np.uint8]


@dataclass(frozen=True)
class Code:
    """The values that a register can hold, ascending, and the `bits` digits that say which one it does."""

    name: str
    values: tuple[int, ...]
    bits: int
    zeckendorf_digits: bool = False

    @classmethod
    def zeckendorf(cls, bits: int) -> Self:
        """A whole number in Zeckendorf digits. Four of them give 0 to 7, as no two ones are adjacent."""
        return cls(f"{bits} Zeckendorf digits", tuple(range(fibonacci(_checked(bits) + 2))), bits, True)

    @classmethod
    def term(cls, bits: int) -> Self:
        """One signed Fibonacci term, kept as its index: the register snaps to the nearest attractor."""
        terms = [fibonacci(index) for index in range(2, 2 ** (_checked(bits, 2) - 1) + 1)]
        return cls(f"a Fibonacci term of {bits} bits", (*(-t for t in reversed(terms)), 0, *terms), bits)

    @classmethod
    def binary(cls, bits: int) -> Self:
        return cls(f"{bits} binary digits", tuple(range(2 ** _checked(bits))), bits)

    @property
    def levels(self) -> Floats:
        """The values as the network sees them, from -1 to 1."""
        values = np.array(self.values, np.float32)
        return np.asarray(2 * (values - values[0]) / np.ptp(values) - 1, np.float32)

    def write(self, places: NDArray[np.intp]) -> Digits:
        """The digits of places in `values`, along a new last axis."""
        if self.zeckendorf_digits:
            return to_digits(places, self.bits)
        return (places[..., None] >> np.arange(self.bits) & 1).astype(np.uint8)

    def read(self, digits: Digits) -> NDArray[np.intp]:
        places = from_digits(digits) if self.zeckendorf_digits else digits @ (1 << np.arange(self.bits))
        return np.asarray(places, np.intp)


def scan(first: Tensor, goals: Tensor, gates: Tensor, levels: Floats) -> Tensor:
    """Registers before each token and after the last: (batch, length + 1, count), from `first` on.

    A token moves a register the share `gate` of the way to its `goal`, and it lands on the nearest level. So
    each update adds a whole number. The gradient passes straight through that rounding.
    """
    held: Tensor = _Scan.apply(first.cpu(), goals.cpu(), gates.cpu(), levels)
    return held.to(goals.device)


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, first: Tensor, goals: Tensor, gates: Tensor, levels: Floats) -> Tensor:
        goals, gates = goals.detach().contiguous(), gates.detach().contiguous()
        held = goals.new_empty(len(goals), goals.shape[1] + 1, goals.shape[2])
        held[:, 0] = first
        _forward(goals.numpy(), gates.numpy(), levels, held.numpy())
        ctx.save_for_backward(goals, gates, held)
        return held

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        goals, gates, held = ctx.saved_tensors
        total = gradient.clone(memory_format=torch.contiguous_format)
        _backward(gates.numpy(), total.numpy())
        return None, total[:, 1:] * gates, total[:, 1:] * (goals - held[:, :-1]), None


@serial_kernel
def _forward(goals: Floats, gates: Floats, levels: Floats, held: Floats) -> None:
    wanted = np.empty(goals.shape[2], np.float32)
    for row in range(len(goals)):
        for time in range(goals.shape[1]):
            old, new = held[row, time], held[row, time + 1]
            for i in range(len(wanted)):
                wanted[i] = old[i] + gates[row, time, i] * (goals[row, time, i] - old[i])
                new[i] = levels[0]
            for place in range(1, len(levels)):
                level = levels[place]
                border = (levels[place - 1] + level) * np.float32(0.5)
                for i in range(len(wanted)):
                    new[i] = level if wanted[i] > border else new[i]


@serial_kernel
def _backward(gates: Floats, total: Floats) -> None:
    """Add to each register's gradient what reaches it through the later ones."""
    for row in range(len(gates)):
        for time in range(gates.shape[1] - 1, -1, -1):
            for i in range(gates.shape[2]):
                total[row, time, i] += total[row, time + 1, i] * (np.float32(1) - gates[row, time, i])


def _checked(bits: int, least: int = 1) -> int:
    if bits not in range(least, 7):
        raise ValueError(f"a register of this kind has {least} to 6 bits, not {bits!r}")
    return bits

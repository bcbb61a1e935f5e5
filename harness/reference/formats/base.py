"""What every kind of format offers: a name, rounding, a size, and a count of the damage."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, get_args

import numpy as np

from .arrays import FLOAT64, UINT8, Array, is_tensor, like, to_numpy
from .grid import Rounding

ROUNDINGS: tuple[Rounding, ...] = get_args(Rounding)


class Damage(NamedTuple):
    overflowed: int
    """Finite values that round past the largest one, and so become infinite or NaN, or are clamped."""
    zeroed: int
    """Values other than zero that become zero."""


@dataclass(frozen=True, kw_only=True)
class NumberFormat(ABC):
    """A way to store numbers. Vary its policy with `dataclasses.replace`."""

    rounding: Rounding = "nearest"
    seed: int = 0
    """Stochastic rounding depends on this and on each value's position, and on nothing else."""

    def __post_init__(self) -> None:
        if self.rounding not in ROUNDINGS:
            raise ValueError(f"unknown rounding {self.rounding!r}; choose from {', '.join(ROUNDINGS)}")
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise ValueError(f"a seed is a whole number from 0 up, not {self.seed!r}")

    @property
    @abstractmethod
    def name(self) -> str:
        """What `parse_format` reads back as this format, with any policy that is not the default."""

    @abstractmethod
    def nbytes(self, shape: Sequence[int]) -> int:
        """The size of an array of this shape with its codes packed, scales included."""

    @abstractmethod
    def _fill(self, job: str, values: Array, target: Array) -> None:
        """Run the kernel that does `job` to `values`."""

    def _allocate(self, values: Array, dtype: np.dtype[Any]) -> Array:
        return np.empty(values.shape, dtype)

    def _policy(self, default: Rounding = "nearest") -> str:
        if self.rounding == default:
            return ""
        return (
            f":stochastic={self.seed}" if self.rounding == "stochastic" and self.seed else f":{self.rounding}"
        )

    def round[Values](self, x: Values) -> Values:
        """The values that this format stores for `x`, in the type of `x`; integers give float64.

        For a tensor that requires a gradient, the gradient passes straight through.
        """
        given: Any = x
        tensor = type(x) is not np.ndarray and is_tensor(x)
        if tensor and given.requires_grad:
            from .gradient import straight_through

            given = straight_through(self, given)
        else:
            values = to_numpy(x)
            rounded = self._allocate(values, FLOAT64 if values.dtype.kind in "biu" else values.dtype)
            self._fill("round", values, rounded)
            widened = tensor and given.element_size() < values.itemsize
            given = like(rounded, x).to(given.dtype) if widened else like(rounded, x)
        result: Values = given
        return result

    def damage(self, x: object) -> Damage:
        """How many values of `x` overflow, and how many become zero."""
        values = to_numpy(x)
        flags = self._allocate(values, UINT8)
        self._fill("damage", values, flags)
        harmed = np.count_nonzero(flags)
        flags &= 1
        zeroed = int(np.count_nonzero(flags))
        return Damage(overflowed=int(harmed) - zeroed, zeroed=zeroed)

    def __str__(self) -> str:
        return self.name

    def __getstate__(self) -> dict[str, Any]:
        # Compiled kernels are kept beside the fields, and must stay out of pickles and cache keys.
        return {field.name: getattr(self, field.name) for field in fields(self)}

"""Long-term memory: one polymer in each cell of an order-3 Menger sponge."""

from collections.abc import Iterator
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.reference.golden.constants import PHI

from .polymer import Interaction, fold, unfold
from .rules import Rule

ORDER = 3
# Of a cube's 27 parts, the sponge drops the middle one and the middle of each face.
_KEPT = [part for part in product(range(3), repeat=3) if part.count(1) < 2]
CELLS = len(_KEPT) ** ORDER


def address(cell: int, order: int = ORDER) -> tuple[int, int, int]:
    """The cell's coordinates. Each base-20 digit of its number picks a part of the next larger cube."""
    x = y = z = 0
    for level in range(order):
        cell, digit = divmod(cell, len(_KEPT))
        dx, dy, dz = (3**level * offset for offset in _KEPT[digit])
        x, y, z = x + dx, y + dy, z + dz
    return x, y, z


class Cell(NamedTuple):
    """A cell as it is saved. An empty one has no polymer."""

    cell: int
    polymer: str
    written: int
    touched: int
    teaches: int


class Sponge:
    """A record goes into the lowest free cell. When none is free, it replaces the weakest record."""

    def __init__(self, rule: Rule) -> None:
        self.changed: set[int] = set()
        self._rule = rule
        self._polymers = [""] * CELLS
        self._written = np.zeros(CELLS, np.int64)
        self._touched = np.zeros(CELLS, np.int64)  # when last written or replayed; 0 in a free cell
        self._teaches = np.zeros(CELLS, bool)
        self._used = 0  # no cell from here on has held a record

    def __len__(self) -> int:
        return int(np.count_nonzero(self._touched))

    def __getitem__(self, cell: int) -> Interaction:
        return unfold(self._polymers[cell])

    def newest_first(self) -> Iterator[tuple[int, Interaction]]:
        return ((cell, self[cell]) for cell in np.argsort(-self._written)[: len(self)].tolist())

    def strengths(self, now: int) -> NDArray[np.float64]:
        """φ^(−t/τ) for each cell in use, where t is the time since it was written or replayed."""
        touched = self._touched[: self._used]
        return np.where(touched > 0, np.exp((touched - now) * (np.log(PHI) / self._rule.tau)), 0.0)

    def write(self, interaction: Interaction, now: int) -> None:
        cell = int(self._touched[: self._used + 1].argmin())
        self.restore(Cell(cell, fold(interaction), now, now, bool(interaction.answer)))
        self.changed.add(cell)

    def replay(self, now: int, random: Random) -> list[Interaction]:
        """Draw records that teach an answer, in proportion to their strength, and restore it to 1."""
        totals = (self.strengths(now) * self._teaches[: self._used]).cumsum()
        draws = [random.random() * totals[-1] for _ in range(self._rule.replays)]
        cells = totals.searchsorted(draws, side="right").tolist()
        self._touched[cells] = now
        self.changed.update(cells)
        return [self[cell] for cell in cells]

    def prune(self, now: int) -> list[Interaction]:
        """Remove and return the records whose strength has fallen below the threshold."""
        weak = (self.strengths(now) < self._rule.threshold) & (self._touched[: self._used] > 0)
        return [self.remove(cell) for cell in weak.nonzero()[0].tolist()]

    def remove(self, cell: int) -> Interaction:
        removed = self[cell]
        self.restore(Cell(cell, "", 0, 0, False))
        self.changed.add(cell)
        return removed

    def saved(self, cell: int) -> Cell:
        times = int(self._written[cell]), int(self._touched[cell])
        return Cell(cell, self._polymers[cell], *times, int(self._teaches[cell]))

    def restore(self, saved: Cell) -> None:
        cell, self._polymers[cell], self._written[cell], self._touched[cell], self._teaches[cell] = saved
        self._used = max(self._used, cell + 1)

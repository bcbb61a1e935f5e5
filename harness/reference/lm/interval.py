"""A confidence interval for loss per byte, in constant memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .protocol import Tokens

MOST_BLOCKS = 64


class Blocks:
    """Loss and bytes over runs of consecutive tokens, which double in length as the text grows.

    Neighbouring tokens are hard or easy together, so a run is the unit of sampling (batch means).
    """

    def __init__(self, decode: Callable[[Tokens], str]) -> None:
        self._decode = decode
        self._length = 32
        self._totals = np.zeros((MOST_BLOCKS, 2))  # nats, bytes
        self.tokens = 0

    @property
    def nats(self) -> float:
        return float(self._totals[:, 0].sum())

    @property
    def rough_bytes(self) -> int:
        """Good enough for weights and progress. It miscounts a character that a block's end splits."""
        return int(self._totals[:, 1].sum())

    def add(self, targets: Tokens, losses: NDArray[np.float64]) -> None:
        while len(targets):
            if self.tokens == MOST_BLOCKS * self._length:
                merged = self._totals[::2] + self._totals[1::2]
                self._totals = np.concatenate([merged, np.zeros_like(merged)])
                self._length *= 2
            block, filled = divmod(self.tokens, self._length)
            taken = min(len(targets), self._length - filled)
            self._totals[block] += losses[:taken].sum(), len(self._decode(targets[:taken]).encode())
            self.tokens += taken
            targets, losses = targets[taken:], losses[taken:]

    def margin(self) -> float | None:
        """Half the width of a 95% interval, in nats over the whole text. None for under four blocks."""
        from scipy.special import stdtrit

        nats, sizes = self._totals[: -(-self.tokens // self._length)].T
        if len(nats) < 4:
            return None
        residuals = nats - sizes * nats.sum() / sizes.sum()  # the delta method for a ratio
        return float(stdtrit(len(nats) - 1, 0.975) * residuals.std(ddof=1) * np.sqrt(len(nats)))

"""A model's answer for one window, with the checks that every position gets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .protocol import CheckFailed, Tokens

SUM_TOLERANCE = 1e-3
_CACHED_VALUES = 1 << 16


@dataclass(frozen=True)
class Prediction:
    """Distributions that are known to sum to 1 and to leave out no target."""

    rows: NDArray[np.floating]  # [positions, vocabulary], as the model gave them
    log_sums: NDArray[np.float64]  # divided out, so that the tolerance is no margin to win
    losses: NDArray[np.float64]  # nats for each target

    @classmethod
    def checked(cls, answer: ArrayLike, targets: Tokens) -> Self:
        rows = as_rows(answer, targets)
        sums = np.empty(len(rows))
        with np.errstate(over="ignore", under="ignore"):
            for part in _parts(rows):
                sums[part] = np.exp(rows[part]).sum(axis=1)
        worst = sums[np.argmax(np.abs(sums - 1))]  # argmax prefers NaN
        if np.isnan(worst):
            raise CheckFailed("normalisation", "the model gave NaN.")
        if abs(worst - 1) > SUM_TOLERANCE:
            raise CheckFailed(
                "normalisation",
                f"a distribution sums to {worst:.6g}, not 1. Give the natural logarithm of each probability.",
            )
        log_sums = np.log(sums)
        losses = log_sums - rows[np.arange(len(rows)), targets]
        if np.isinf(losses).any():
            raise CheckFailed("coverage", f"token {targets[losses.argmax()]} occurs but has probability 0.")
        return cls(rows, log_sums, losses)

    def divergence_from(self, reference: Self) -> float:
        """KL(reference ‖ self) in nats, summed over the positions."""
        if self.rows.shape != reference.rows.shape:
            raise ValueError("Divergence needs models with the same vocabulary.")
        gaps = np.empty(len(self.rows))
        with np.errstate(invalid="ignore", under="ignore"):
            for part in _parts(self.rows):
                weights = np.exp(reference.rows[part])
                terms = weights * (reference.rows[part] - self.rows[part])
                terms[weights == 0] = 0
                gaps[part] = terms.sum(axis=1)
        return float(np.sum(gaps / np.exp(reference.log_sums) - reference.log_sums + self.log_sums))


def as_rows(answer: ArrayLike, targets: Tokens) -> NDArray[np.floating]:
    """One row for each target, in at least single precision."""
    rows = np.asarray(answer)
    if rows.ndim != 2 or len(rows) != len(targets):
        raise CheckFailed(
            "coverage", f"{len(targets)} distributions were asked for, and the answer has shape {rows.shape}."
        )
    if rows.shape[1] <= targets.max():
        raise CheckFailed(
            "coverage", f"token {targets.max()} occurs, but the distributions hold {rows.shape[1]} tokens."
        )
    return rows if rows.dtype == np.float32 else rows.astype(np.float64, copy=False)


def _parts(rows: NDArray[np.floating]) -> Iterator[slice]:
    """Runs of rows whose temporaries stay in the processor's cache."""
    step = max(1, _CACHED_VALUES // rows.shape[1])
    return (slice(first, first + step) for first in range(0, len(rows), step))

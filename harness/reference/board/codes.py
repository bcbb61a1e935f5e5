"""The proposed weights: a 618-dimensional code for each word, and a layer trained by the delta rule."""

import math
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from .rules import DIMENSIONS
from .words import words

Vector = NDArray[np.float32]


class Vocabulary:
    """It starts empty. A word gets a random code of length 1 when it is first learned from."""

    def __init__(self, seed: int) -> None:
        self.codes: dict[str, Vector] = {}
        self._seed = seed

    def encode(self, prompt: str, *, learning: bool, unit: bool) -> Vector:
        """The sum of the known words' codes, scaled to length 1 if `unit`."""
        total = np.zeros(DIMENSIONS, np.float32)
        for word in words(prompt):
            if learning and word not in self.codes:
                random = np.random.default_rng([self._seed, zlib.crc32(word.encode())])
                signs = 2 * random.integers(2, size=DIMENSIONS) - 1
                self.codes[word] = (signs / math.sqrt(DIMENSIONS)).astype(np.float32)
            if word in self.codes:
                total += self.codes[word]
        return total / (math.sqrt(total @ total) or 1) if unit else total


def softmax(scores: Vector) -> Vector:
    powers: Vector = np.exp(scores - scores.max())
    powers /= powers.sum()
    return powers


class Reading(NamedTuple):
    """What the proposal leaves open: whether "predicted" is a softmax or linear, and the length of x.

    Learning depends on the rate and the length only through rate · length².
    """

    softmax: bool
    length: float


# For each kind of prediction, the length that suits the golden constants best on CLINC150's validation split.
SOFTMAX, LINEAR = Reading(True, 2**0.5), Reading(False, 0.125)


class Codes:
    """Δw = step · (target − predicted) · x, with one row of weights, at first zero, for each answer."""

    def __init__(self, seed: int = 0, reading: Reading = SOFTMAX) -> None:
        self.vocabulary = Vocabulary(seed)
        self.answers: list[str] = []
        self.matrix = np.zeros((0, DIMENSIONS), np.float32)
        self._reading = reading

    def reply(self, prompt: str) -> str:
        x = self.vocabulary.encode(prompt, learning=False, unit=False)
        return self.answers[(self.matrix @ x).argmax()] if self.answers and x.any() else ""

    def update(self, prompt: str, answer: str, step: float) -> None:
        if answer not in self.answers:
            self.answers.append(answer)
            self.matrix = np.pad(self.matrix, [(0, 1), (0, 0)])
        x = self._reading.length * self.vocabulary.encode(prompt, learning=True, unit=True)
        scores = self.matrix @ x
        # Silence competes with a score of 0. Otherwise the first answer would be certain, and teach nothing.
        error = -softmax(np.append(scores, np.float32(0)))[:-1] if self._reading.softmax else -scores
        error[self.answers.index(answer)] += 1
        self.matrix = blas.sger(step, x, error, a=self.matrix.T, overwrite_a=True).T  # adds step · error ⊗ x

    replay = update

    def erase(self, answer: str) -> None:
        if answer in self.answers:
            self.matrix = np.delete(self.matrix, self.answers.index(answer), axis=0)
            self.answers.remove(answer)

    def taught(self, prompt: str) -> str:
        """Nothing: these weights keep no prompt."""
        return ""

"""Two parts of the proposal taken to the letter, so that the claims can try them."""

from collections.abc import Sequence

import numpy as np

from .codes import Vector, Vocabulary, softmax
from .rules import DIMENSIONS, FORMAL, Feedback, Rule
from .words import words


class Listing:
    """The proposal's listing without its replay, which calls itself without end.

    It uses an embedding only through the sum of its entries, `embedding_sum`, which is zero. Its `mistake`
    of -1 lowers the right answer after a wrong reply. Both can be mended here.
    """

    def __init__(self, embedding_sum: float = 0, mistake: float = -1) -> None:
        self.weights: dict[str, dict[str, float]] = {}
        self._embedding_sum, self._mistake = embedding_sum, mistake

    def reply(self, prompt: str) -> str:
        scores: dict[str, float] = {}
        for word in words(prompt):
            for answer, weight in self.weights.get(word, {}).items():
                scores[answer] = scores.get(answer, 0) + weight * self._embedding_sum
        return max(scores, key=scores.__getitem__, default="")

    def teach(self, prompt: str, answer: str) -> None:
        reply = self.reply(prompt)
        step = Rule(factors=FORMAL).step(Feedback.NEUTRAL if reply == answer else Feedback.CORRECTION)
        delta = 1 if reply in ("", answer) else self._mistake
        for word in words(prompt):
            row = self.weights.setdefault(word, {})
            row[answer] = row.get(answer, 0) + step * delta * self._embedding_sum


class TwoLayers:
    """A tanh network with biases over the words' codes, trained by back-propagation of softmax errors.

    Its weights start at zero, or at random with the deviation `spread`.
    """

    def __init__(
        self, answers: Sequence[str], seed: int, spread: float = 0, hidden: int = 64, rate: float = 0.1
    ) -> None:
        random = np.random.default_rng(seed)
        self.first = spread * random.standard_normal((hidden, DIMENSIONS), np.float32)
        self.second = spread * random.standard_normal((len(answers), hidden), np.float32)
        self._first_bias, self._second_bias = np.zeros(hidden, np.float32), np.zeros(len(answers), np.float32)
        self._answers, self._vocabulary, self._rate = list(answers), Vocabulary(seed), rate

    def reply(self, prompt: str) -> str:
        _, scores = self._forward(self._vocabulary.encode(prompt, learning=False, unit=False))
        return self._answers[scores.argmax()]

    def teach(self, prompt: str, answer: str) -> None:
        x = self._vocabulary.encode(prompt, learning=True, unit=False)
        hidden, scores = self._forward(x)
        error = -self._rate * softmax(scores)
        error[self._answers.index(answer)] += self._rate
        earlier = (error @ self.second) * (1 - hidden**2)
        self.second += error[:, None] * hidden
        self._second_bias += error
        self.first += earlier[:, None] * x
        self._first_bias += earlier

    def _forward(self, x: Vector) -> tuple[Vector, Vector]:
        hidden = np.tanh(self.first @ x + self._first_bias)
        return hidden, self.second @ hidden + self._second_bias

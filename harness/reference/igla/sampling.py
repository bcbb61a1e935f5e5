"""Chooses tokens from a decoder's logits, and turns them into text as they come."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from harness.reference.lm.protocol import Tokenizer

from .decoder import Decoder, Floats

_BLOCK = 256
_PATIENCE = 256  # tokens held back at most, since a model may never finish a character


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0  # 0 always takes the likeliest token
    top_k: int | None = None  # draw only from this many of the likeliest tokens, and any that tie with them
    seed: int | None = None  # None differs from run to run

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise ValueError(f"temperature must be finite and at least 0, got {self.temperature}")
        if self.top_k is not None and self.top_k < 1:
            raise ValueError(f"top-k must be at least 1, got {self.top_k}")

    def choose(self, logits: Floats, random: np.random.Generator) -> int:
        best = int(logits.argmax())
        if not math.isfinite(logits[best]):
            raise ValueError("the model's output is not finite, so its weights are unusable")
        if self.temperature == 0:
            return best
        if self.top_k is None or self.top_k >= len(logits):
            return _draw(logits - logits[best], self.temperature, random)
        kept = np.flatnonzero(logits >= np.partition(logits, -self.top_k)[-self.top_k])
        return int(kept[_draw(logits[kept] - logits[best], self.temperature, random)])


def generate(
    decoder: Decoder, prompt: ArrayLike, count: int, sampling: Sampling, vocabulary: int | None = None
) -> Iterator[int]:
    """`count` tokens that continue the prompt, from the first `vocabulary` of the model's tokens."""
    random = np.random.default_rng(sampling.seed)
    decoder.reset()
    for _ in range(count):
        prompt = token = sampling.choose(decoder.read(prompt)[:vocabulary], random)
        yield token


def spell(tokenizer: Tokenizer, tokens: Iterable[int]) -> Iterator[str]:
    """The text in pieces. Tokens that spell part of a character wait for the rest."""
    waiting: list[int] = []
    shown = 0
    for token in tokens:
        waiting.append(token)
        text = tokenizer.decode(np.array(waiting))
        whole = text.rstrip("\ufffd") if len(waiting) < _PATIENCE else text
        yield whole[shown:]
        shown = len(whole)
        if whole == text:
            waiting, shown = [], 0
    yield tokenizer.decode(np.array(waiting, np.int64))[shown:]


def _draw(below_best: Floats, temperature: float, random: np.random.Generator) -> int:
    """First a block, then a token in it: a running sum over a whole vocabulary cannot be vectorised."""
    # The floor keeps clear of subnormals, which are slow, and gives a weight that no sum can notice.
    temperature = min(max(temperature, 1e-20), 1e20)
    weights = np.exp(np.maximum(below_best, -60 * temperature) / temperature)
    block = _pick(np.add.reduceat(weights, np.arange(0, len(weights), _BLOCK)), random) * _BLOCK
    return block + _pick(weights[block : block + _BLOCK], random)


def _pick(weights: Floats, random: np.random.Generator) -> int:
    totals = weights.cumsum(dtype=np.float64)
    return int(totals.searchsorted(random.random() * totals[-1]))

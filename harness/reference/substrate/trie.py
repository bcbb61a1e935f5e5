"""The trie head: a language model that answers by looking its context up, and multiplies nothing."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.reference.lm.protocol import Tokens

from . import trie_kernels
from .trie_file import UNIT, Bytes, read
from .trie_keys import MAX_DEPTH

if TYPE_CHECKING:
    from harness.reference.igla.sampling import Sampling


class Trie:
    """A node lists its likeliest tokens. Any other has its parent's probability, scaled to a sum of 1.

    The root lists the whole vocabulary, so no token in any context has probability 0.
    """

    window = 1 << 16

    def __init__(self, content: Bytes) -> None:
        self.content = content
        self.arrays, self.tokenizer = read(content)
        self.vocab_size = self.tokenizer.vocab_size
        self.nbytes = len(content)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(np.frombuffer(content, np.uint8))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Map the file into memory. Lookups read it in place, so processes that load it share one copy."""
        try:
            if not Path(path).stat().st_size:
                raise ValueError("it is empty")
            return cls(np.asarray(np.memmap(path, mode="r")))
        except ValueError as error:
            raise ValueError(f"cannot load {path}: {error}") from None

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return self.from_bytes, (self.content.tobytes(),)

    def predict(self, tokens: ArrayLike, count: int = 1) -> NDArray[np.float32]:
        """Log-probabilities of what follows each of the last `count` tokens, shaped [count, vocabulary]."""
        text = as_tokens(tokens)
        if not 1 <= count <= len(text):
            raise ValueError(f"cannot predict after the last {count} of {len(text)} tokens")
        rows = np.empty((count, self.vocab_size), np.float32)
        trie_kernels.distributions(self.arrays, text, rows)
        return rows

    def log_probs(self, tokens: ArrayLike) -> NDArray[np.float32]:
        """The log-probability of each token after the first: what `predict` gives it, many times faster.

        The first call builds an index of 8 bytes a node and up to 256 KB more, which no other method uses.
        """
        text = as_tokens(tokens)
        out = np.empty(len(text) - 1, np.float32)
        trie_kernels.log_probs(self.arrays, self._index, text, out)
        return out

    @cached_property
    def _index(self) -> trie_kernels.Index:
        return trie_kernels.tabulate(self.arrays)

    def candidates(self, context: ArrayLike) -> tuple[Tokens, NDArray[np.float64]]:
        """The tokens that the context's leaf lists, likeliest first, and their probabilities.

        There are none when only the root knows the context.
        """
        entries = slice(*trie_kernels.candidates(self.arrays, as_tokens(context)[-MAX_DEPTH:]))
        codes = self.arrays.codes[entries].astype(np.int64)
        order = np.argsort(codes, kind="stable")
        chances = np.exp(trie_kernels.units(codes[order]) * UNIT)
        return self.arrays.tokens[entries][order].astype(np.int64), chances

    def generate(self, prompt: ArrayLike, count: int, sampling: Sampling) -> Iterator[int]:
        """`count` tokens that continue the prompt."""
        context, random = as_tokens(prompt), np.random.default_rng(sampling.seed)
        for _ in range(count):
            yield (token := sampling.choose(self.predict(context)[0], random))
            context = np.append(context[-MAX_DEPTH:], token)


def as_tokens(tokens: ArrayLike) -> Tokens:
    text = np.asarray(tokens)
    if text.ndim != 1 or not len(text) or text.dtype.kind not in "iu":
        raise ValueError("expected a sequence of one or more tokens, as integers")
    return np.ascontiguousarray(text, np.int64)

"""What a model and a tokenizer must offer to be scored.

A model never scores itself. It gives whole distributions, as natural logarithms, and the scorer picks out the
true token, counts the bytes and decides when a learner may learn.
"""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Tokens = NDArray[np.int64]


class Tokenizer(Protocol):
    """A lossless code between text and the integers below `vocab_size`."""

    @property
    def name(self) -> str: ...

    @property
    def vocab_size(self) -> int: ...

    @property
    def start(self) -> int:
        """The token that stands before the text, so that the first token is scored too."""

    def encode(self, text: str) -> Tokens:
        """The tokens of `text` alone, without `start`."""

    def decode(self, tokens: Tokens) -> str:
        """The inverse of `encode`. Tokens that spell part of a character give U+FFFD."""


class LanguageModel(Protocol):
    """A fixed model, such as a transformer, an n-gram or a trie. It keeps no state between calls."""

    @property
    def window(self) -> int:
        """The most tokens that one call to `predict` takes."""

    def predict(self, tokens: Tokens, count: int) -> ArrayLike:
        """Log-probabilities of what follows each of the last `count` tokens, shaped [count, vocabulary].

        The last row follows all of `tokens`, the row before it follows `tokens[:-1]`, and so on. No row may
        depend on a later token. 1 <= count <= len(tokens) <= window. A CPU tensor without gradient will do.
        """


@runtime_checkable
class BatchingModel(Protocol):
    """A language model that is faster on several short windows at once."""

    def predict_batch(self, tokens: Tokens, count: int) -> ArrayLike:
        """What `predict` gives for each row of `tokens`, shaped [rows, count, vocabulary]."""


@runtime_checkable
class OnlineLearner(Protocol):
    """A model that learns as it reads. It is shown each token only after that token has been scored."""

    def predict_next(self) -> ArrayLike:
        """Log-probabilities of the next token, shaped [vocabulary]."""

    def update(self, token: int) -> None:
        """Learn that `token` came next."""


class CheckFailed(ValueError):
    """The model or its tokenizer failed one of the scorer's checks, so it gets no score."""

    def __init__(self, check: str, reason: str) -> None:
        super().__init__(check, reason)
        self.check = check
        self.reason = reason

    def __str__(self) -> str:
        return f"The {self.check} check failed: {self.reason}"

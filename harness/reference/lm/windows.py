"""Turns a stream of text into the windows that a model is shown, checking that nothing is lost on the way."""

import copy
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .protocol import CheckFailed, Tokenizer, Tokens

PIECE = 1 << 15  # characters encoded at a time
MARGIN = 256  # characters on each side of a cut that may affect how it is tokenized


@dataclass(frozen=True)
class Window:
    """A run of tokens, of which the last `count` are scored. The very last is never shown to the model."""

    tokens: Tokens
    count: int

    @property
    def inputs(self) -> Tokens:
        """A copy: through a view, a model could read ahead or change its own targets."""
        return self.tokens[:-1].copy()

    @property
    def targets(self) -> Tokens:
        return self.tokens[-self.count :]


class TokenStream:
    """The tokens of a text, piece by piece, as if it had been encoded whole. Totals grow as it is read."""

    def __init__(self, tokenizer: Tokenizer, text: str | Iterable[str]) -> None:
        self._tokenizer = tokenizer
        # Copied before any text is seen, so that the tokens alone must carry the text.
        self.decode = copy.deepcopy(tokenizer).decode
        self._chunks = [text] if isinstance(text, str) else text
        self.bytes = 0
        self.tokens = 0
        self.hash = hashlib.sha256()

    def __iter__(self) -> Iterator[Tokens]:
        before = pending = ""
        for chunk in self._chunks:
            for offset in range(0, len(chunk), PIECE):
                pending += chunk[offset : offset + PIECE]
                while len(pending) >= PIECE + MARGIN:
                    cut = self._safe_cut(pending)
                    yield self._encode(before, pending[:cut])
                    before, pending = pending[cut - MARGIN : cut], pending[cut:]
        if not pending:
            raise ValueError("The text is empty.")
        yield self._encode(before, pending)

    def _safe_cut(self, text: str) -> int:
        """A place near the end of a piece where the text that follows changes no earlier token."""
        encode = self._tokenizer.encode
        for cut in range(PIECE, PIECE - MARGIN, -1):
            if _starts_with(encode(text[cut - MARGIN : cut + MARGIN]), encode(text[cut - MARGIN : cut])):
                return cut
        return PIECE

    def _encode(self, before: str, piece: str) -> Tokens:
        # Some tokenizers mark the start of a text, so a later piece is encoded behind its predecessor's end.
        lead = self._encode_in_range(before)
        tokens = self._encode_in_range(before + piece)
        if not _starts_with(tokens, lead):
            before, lead, tokens = "", lead[:0], self._encode_in_range(piece)
        expected, decoded = before + piece, self.decode(tokens)
        # Those tokenizers also add or drop one space at the start.
        if decoded not in (expected, " " + expected, expected.removeprefix(" ")) or len(tokens) == len(lead):
            at = next((i for i, c in enumerate(expected) if decoded[i : i + 1] != c), len(expected))
            raise CheckFailed(
                "byte count",
                f"the tokens do not spell the text. {expected[at : at + 20]!r} "
                f"comes back as {decoded[at : at + 20]!r}.",
            )
        content = piece.encode()
        self.hash.update(content)
        self.bytes += len(content)
        self.tokens += len(tokens) - len(lead)
        return tokens[len(lead) :]

    def _encode_in_range(self, text: str) -> Tokens:
        tokens = np.array(self._tokenizer.encode(text), np.int64)
        if ((tokens < 0) | (tokens >= self._tokenizer.vocab_size)).any():
            raise CheckFailed("coverage", "the tokenizer gave a token outside its own vocabulary.")
        return tokens


def windows(pieces: Iterable[Tokens], start: int, window: int, stride: int) -> Iterator[Window]:
    """Every token as a target exactly once, each window reaching back as far as it can.

    The first window is scored whole, except at stride 1, which promises that no target is ever shown.
    """
    held = np.array([start], np.int64)
    done = 1
    count = window if stride > 1 else 1
    for piece in pieces:
        held = np.concatenate([held, piece])
        while done + count <= len(held):
            done += count
            yield Window(held[max(0, done - window - 1) : done].copy(), count)
            count = stride
        spent = max(0, done - window)
        held, done = held[spent:], done - spent
    if done < len(held):
        yield Window(held[-window - 1 :], len(held) - done)


def _starts_with(tokens: Tokens, prefix: Tokens) -> bool:
    return np.array_equal(tokens[: len(prefix)], prefix)

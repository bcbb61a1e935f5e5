"""Byte, character and subword tokenizers. None has an unknown token, which would make hard text free."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import tokenizers

from .protocol import Tokenizer, Tokens

GPT2 = "openai-community/gpt2"
NIBBLES = 16


@dataclass(frozen=True)
class ByteTokenizer:
    """A token is a byte of UTF-8. Text starts as if after a line break."""

    name = "bytes"
    vocab_size = 256
    start = ord("\n")

    def encode(self, text: str) -> Tokens:
        return np.frombuffer(text.encode(), np.uint8).astype(np.int64)

    def decode(self, tokens: Tokens) -> str:
        return np.asarray(tokens, np.uint8).tobytes().decode(errors="replace")


@dataclass(frozen=True)
class CharTokenizer:
    """Token i is `alphabet[i]`. Text starts as if after a line break.

    Sixteen more tokens spell any other character, half a byte of its UTF-8 at a time, so a model pays in full
    for a character that it has never seen. The alphabet is all that needs saving.
    """

    alphabet: str
    name = "characters"

    def __post_init__(self) -> None:
        if "\n" not in self.alphabet or len(set(self.alphabet)) != len(self.alphabet):
            raise ValueError("An alphabet must hold the line break, and no character twice.")

    @classmethod
    def fit(cls, text: str) -> Self:
        """The tokenizer for a training text."""
        return cls("".join(sorted({*text, "\n"})))

    @property
    def vocab_size(self) -> int:
        return len(self.alphabet) + NIBBLES

    @property
    def start(self) -> int:
        return self.alphabet.index("\n")

    def encode(self, text: str) -> Tokens:
        points = _code_points(text)
        tokens = self._token_of.take(points, mode="clip")
        unseen = np.flatnonzero(tokens < 0)
        if not len(unseen):
            return tokens
        spelt = np.frombuffer(_characters(points[unseen]).encode(), np.uint8).astype(np.int64)
        lengths = np.ones(len(tokens), np.int64)
        lengths[unseen] = 2 * np.searchsorted([0, 0x80, 0x800, 0x10000], points[unseen], side="right")
        tokens = np.repeat(tokens, lengths)
        tokens[tokens < 0] = len(self.alphabet) + np.column_stack(np.divmod(spelt, NIBBLES)).ravel()
        return tokens

    def decode(self, tokens: Tokens) -> str:
        tokens = np.asarray(tokens, np.int64)
        runs = np.split(tokens, np.flatnonzero(np.diff(tokens >= len(self.alphabet))) + 1)
        return "".join(self._decode_run(run) for run in runs if len(run))

    def _decode_run(self, run: Tokens) -> str:
        if run[0] < len(self.alphabet):
            return _characters(_code_points(self.alphabet)[run])
        high, low = (run[: len(run) // 2 * 2] - len(self.alphabet)).reshape(-1, 2).T
        return ByteTokenizer().decode(high * NIBBLES + low) + "\ufffd" * (len(run) % 2)

    @cached_property
    def _token_of(self) -> Tokens:
        """By code point; -1 where unseen, as is the last entry, to which all higher points are clipped."""
        points = _code_points(self.alphabet)
        table = np.full(int(points.max()) + 2, -1, np.int64)
        table[points] = np.arange(len(points))
        return table


class SubwordTokenizer:
    """A tokenizer of the `tokenizers` library, which it takes over and sets to encode text as it stands."""

    def __init__(self, backend: tokenizers.Tokenizer, name: str, start: int) -> None:
        backend.no_truncation()
        backend.no_padding()
        # "<|endoftext|>" in a user's text is thirteen characters, and no instruction.
        backend.encode_special_tokens = True
        self.backend = backend
        self.name = name
        self.start = start
        self.vocab_size: int = backend.get_vocab_size()

    def __reduce__(self) -> tuple[type[Self], tuple[tokenizers.Tokenizer, str, int]]:
        # The backend's own copy forgets `encode_special_tokens`.
        return type(self), (self.backend, self.name, self.start)

    def encode(self, text: str) -> Tokens:
        return np.array(self.backend.encode(text, add_special_tokens=False).ids, np.int64)

    def decode(self, tokens: Tokens) -> str:
        return str(self.backend.decode(np.asarray(tokens).tolist(), skip_special_tokens=False))


def gpt2_tokenizer() -> SubwordTokenizer:
    """GPT-2's 50,257 tokens, downloaded on first use. Text starts after the end-of-text token."""
    from huggingface_hub import hf_hub_download

    definition = Path(hf_hub_download(GPT2, "tokenizer.json")).read_text(encoding="utf-8")
    backend = tokenizers.Tokenizer.from_str(definition)
    return SubwordTokenizer(backend, GPT2, start=50256)


def describe(tokenizer: Tokenizer) -> dict[str, Any]:
    """JSON from which `from_description` rebuilds one of this module's tokenizers, for a model's file."""
    match tokenizer:
        case ByteTokenizer():
            return {"kind": "bytes"}
        case CharTokenizer(alphabet):
            return {"kind": "characters", "alphabet": alphabet}
        case SubwordTokenizer(name=name) if name == GPT2:
            return {"kind": "gpt2"}
        case SubwordTokenizer(name=name, start=start, backend=backend):
            return {"kind": "subwords", "name": name, "start": start, "definition": backend.to_str()}
    raise ValueError(f"The tokenizer {tokenizer.name!r} is not of a kind that can be saved.")


def from_description(description: object) -> Tokenizer:
    match description:
        case {"kind": "bytes"}:
            return ByteTokenizer()
        case {"kind": "characters", "alphabet": str(alphabet)}:
            return CharTokenizer(alphabet)
        case {"kind": "gpt2"}:
            return gpt2_tokenizer()
        case {"kind": "subwords", "name": str(name), "start": int(start), "definition": str(definition)}:
            with suppress(Exception):  # the library raises nothing narrower
                return SubwordTokenizer(tokenizers.Tokenizer.from_str(definition), name, start)
    raise ValueError("The description of the tokenizer is damaged.")


def _code_points(text: str) -> Tokens:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.int64)


def _characters(points: Tokens) -> str:
    return points.astype("<u4").tobytes().decode("utf-32-le")

"""N-gram models as ARPA text, which KenLM reads too.

A word is a token's number, since ARPA has no way to write a space. A comment on the first line holds the
version and the tokenizer. The text is one unbroken sequence, so the three words ARPA demands get no mass.
"""

import json
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np

from harness.files import write_atomically
from harness.reference.lm.protocol import Tokenizer
from harness.reference.lm.tokens import describe, from_description

from .ngram import Indices, Level, NGramModel, find

MARK = "# claim-harness ARPA"
_VERSION = "1"
_UNUSED = ["<unk>", "<s>", "</s>"]
_LINES = 1 << 16


def write_arpa(model: NGramModel, tokenizer: Tokenizer, path: str | Path) -> None:
    """Replaces `path` only once the whole model is written."""
    if tokenizer.vocab_size != model.vocab_size:
        raise ValueError(f"The model has {model.vocab_size} tokens and the tokenizer {tokenizer.vocab_size}.")
    heading = f"{MARK} {_VERSION} {json.dumps(describe(tokenizer))}\n"
    write_atomically(Path(path), map(str.encode, chain([heading], _text(model))))


def read_arpa(path: str | Path) -> tuple[NGramModel, Tokenizer]:
    """A file that `write_arpa` wrote."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return _parse(filter(None, map(str.strip, file)))
    except (ValueError, IndexError) as error:
        raise ValueError(f"Cannot read {path} as an ARPA model: {error}") from None


def _text(model: NGramModel) -> Iterator[str]:
    yield "\\data\\\n"
    for n, level in enumerate(model.levels, 1):
        yield f"ngram {n}={len(level.keys) + len(_UNUSED) * (n == 1)}\n"
    grams: Indices = np.empty((1, 0), np.int64)
    for n, level in enumerate(model.levels, 1):
        yield f"\n\\{n}-grams:\n"
        if n == 1:
            yield from (f"-99\t{word}\n" for word in _UNUSED)
        parent, token = np.divmod(level.keys, model.vocab_size)
        grams = np.column_stack([grams[parent], token])
        words = " ".join(["%d"] * n)
        # The longest n-grams are no one's context, so their back-off is left unwritten.
        line = f"%.8g\t{words}\t%.8g\n" if n < model.order else f"%.8g\t{words}%.0s\n"
        for first in range(0, len(grams), _LINES):
            part = slice(first, first + _LINES)
            table = np.column_stack(
                [np.log10(level.probabilities[part]), grams[part], np.log10(level.backoffs[part])]
            )
            yield line * len(table) % tuple(table.ravel().tolist())
    yield "\n\\end\\\n"


def _parse(lines: Iterator[str]) -> tuple[NGramModel, Tokenizer]:
    heading = next(lines, "")
    if not heading.startswith(f"{MARK} {_VERSION} "):
        raise ValueError(f"it does not start with '{MARK} {_VERSION}'")
    tokenizer = from_description(json.loads(heading.removeprefix(f"{MARK} {_VERSION} ")))
    _expect(lines, "\\data\\")
    sizes = [int(line.split("=")[1]) for line in takewhile(lambda line: line != "\\1-grams:", lines)]
    if [line.split()[1] for line in islice(lines, len(_UNUSED))] != _UNUSED:
        raise ValueError(f"the 1-grams do not start with {' '.join(_UNUSED)}")
    sizes[0] -= len(_UNUSED)
    levels: list[Level] = []
    for n, size in enumerate(sizes, 1):
        last = n == len(sizes)
        table = np.loadtxt(_take(lines, size), ndmin=2, usecols=range(n + 2 - last))
        _expect(lines, "\\end\\" if last else f"\\{n + 1}-grams:")
        keys = _keys(table[:, 1 : n + 1], levels, tokenizer.vocab_size)
        levels.append(Level(keys, 10 ** table[:, 0], np.ones(size) if last else 10 ** table[:, -1]))
    return NGramModel(levels), tokenizer


def _keys(words: np.ndarray, shorter: list[Level], vocab_size: int) -> Indices:
    if not ((words >= 0) & (words < vocab_size)).all():
        raise ValueError("a word is outside the vocabulary")
    keys, *rest = words.astype(np.int64).T
    for level, token in zip(shorter, rest, strict=True):
        keys = find(level.keys, keys) * vocab_size + token
    if (np.diff(keys) <= 0).any() or (not shorter and len(keys) != vocab_size):
        raise ValueError("n-grams are missing, repeated or out of order")
    return np.ascontiguousarray(keys)


def _take(lines: Iterator[str], count: int) -> Iterator[str]:
    for _ in range(max(1, count)):
        if (line := next(lines, None)) is None:
            raise ValueError("it ends early")
        yield line


def _expect(lines: Iterator[str], wanted: str) -> None:
    if (line := next(_take(lines, 1))) != wanted:
        raise ValueError(f"expected {wanted} and found {line[:40]!r}")

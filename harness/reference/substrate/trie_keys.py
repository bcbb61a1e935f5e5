"""The fingerprint of a context, as the keys along a path of the trie.

Each token has a number. The fingerprint joins the Zeckendorf digits of those numbers, newest token first, and
its path has a step for each digit that is 1. A shorter path is then a shorter context, and a path that stops
inside a token stands for all tokens whose largest terms agree.
"""

from typing import Literal

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from harness.reference.golden import fibonacci
from harness.reference.golden.zeckendorf import digit_count, to_digits
from harness.reference.lm.protocol import Tokens

from .trie_bits import lowest_one

Keys = Literal["zeckendorf", "tokens"]
Integers = NDArray[np.int64]
Indices = NDArray[np.int32]

MAX_DEPTH = 32  # steps of a path, and so the most tokens that can matter
NO_KEY = -1  # what lies before the text


def digit_width(vocab_size: int, keys: Keys) -> int:
    """Digits for each token. Plain token keys have none."""
    return digit_count(vocab_size) if keys == "zeckendorf" else 0


def assign_digits(counts: Integers, width: int) -> Integers:
    """Each token's digits, as bits. The most frequent get the fewest terms, which keeps paths short."""
    if not width:
        return np.zeros_like(counts)
    digits = to_digits(np.arange(1, fibonacci(width + 2)))
    fewest = np.argsort(digits.sum(axis=1), kind="stable")[: len(counts)]
    assigned = np.empty_like(counts)
    assigned[np.argsort(-counts, kind="stable")] = digits[fewest] @ (1 << np.arange(width))
    return assigned


@register_jitable
def spell(text: Tokens, digits: Integers, width: int, path: Indices, newest: Indices) -> None:
    """Write the keys of every context in `text`: that ending at token i reads `path` back from `newest[i]`.

    A key is twice the place of a digit, plus 1 for a token's largest term. Since a new token only adds keys
    at the newest end, all the contexts share one array.
    """
    path[0] = NO_KEY
    end = 0
    for position in range(len(text)):
        token = text[position]
        if width:
            rest = digits[np.uintp(token)] & ((1 << width) - 1)
            while rest:
                for _ in range(2):  # most tokens have one or two terms, and which cannot be guessed
                    place, more = lowest_one(rest), rest != 0
                    rest &= rest - 1
                    path[np.uintp(end + 1)] = 2 * place + (rest == 0)
                    end += more
        else:
            end += 1
            path[np.uintp(end)] = token
        newest[position] = end


@register_jitable
def room_to_spell(tokens: int, width: int) -> tuple[Indices, Indices]:
    return np.empty(2 + tokens * max(1, (width + 1) // 2), np.int32), np.empty(tokens, np.int32)


@numba.njit(cache=True, nogil=True)
def fingerprints(text: Tokens, digits: Integers, width: int) -> tuple[Indices, Indices]:
    """The `path` and `newest` that `spell` writes."""
    path, newest = room_to_spell(len(text), width)
    spell(text, digits, width, path, newest)
    return path[: newest[-1] + 1].copy(), newest

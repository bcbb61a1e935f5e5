"""A back-off n-gram model, held as a trie in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numba
import numpy as np
from numpy.typing import NDArray

from harness.reference.lm.protocol import Tokens

MAX_ORDER = 16

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Level:
    """The n-grams of one order, sorted by key.

    A key is the place of the first n - 1 tokens in the level below, times the vocabulary, plus the last one.
    """

    keys: Indices
    probabilities: Floats  # of the last token, after the others
    backoffs: Floats  # what scales the shorter context's distribution, when this n-gram is the context


class NGramModel:
    """p(w | h) is the listed probability of hw if there is one, and else backoff(h) · p(w | h[1:]).

    The first level lists the whole vocabulary.
    """

    window = 1 << 16

    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = [level for level in levels if len(level.keys)]
        self.order = len(self.levels)
        self.vocab_size = len(self.levels[0].keys)
        firsts = np.cumsum([0, *(len(level.keys) for level in self.levels)])
        parents = [
            first + level.keys // self.vocab_size
            for first, level in zip(firsts, self.levels[1:], strict=False)
        ]
        fan_out = np.bincount(np.concatenate([np.empty(0, np.int64), *parents]), minlength=firsts[-1])
        self._children = np.cumsum(np.concatenate([[self.vocab_size], fan_out]))
        self._tokens = np.concatenate([level.keys % self.vocab_size for level in self.levels]).astype(
            np.int32
        )
        with np.errstate(divide="ignore"):
            self._log_probs = np.log(np.concatenate([x.probabilities for x in self.levels])).astype(
                np.float32
            )
            self._log_backoffs = np.log(np.concatenate([x.backoffs for x in self.levels])).astype(np.float32)

    @classmethod
    def normalised(cls, keys: Sequence[Indices], probabilities: Sequence[Floats]) -> Self:
        """The model whose back-off weights make every distribution sum to 1."""
        vocab_size = len(keys[0])
        listed = [probabilities[0] / probabilities[0].sum()]
        backoffs = []
        for key, probability, suffix in zip(keys[1:], probabilities[1:], suffixes(keys), strict=True):
            parent, contexts = key // vocab_size, len(listed[-1])
            complete = np.bincount(parent, minlength=contexts) == vocab_size
            mass = np.bincount(parent, probability, contexts)
            spare_below = 1 - np.bincount(parent, listed[-1][suffix], contexts)
            # In a long and certain context both spare masses can round to nothing.
            backoff = np.maximum(1 - mass, 1e-15) / np.maximum(spare_below, 1e-15)
            backoffs.append(np.where(complete, 1, backoff))
            listed.append(probability / np.where(complete, mass, 1)[parent])
        backoffs.append(np.ones(len(listed[-1])))
        return cls([Level(*fields) for fields in zip(keys, listed, backoffs, strict=True)])

    def predict(self, tokens: Tokens, count: int) -> NDArray[np.float32]:
        tokens = checked_tokens(tokens, self.vocab_size)
        if not 1 <= count <= len(tokens):
            raise ValueError(f"Cannot predict after the last {count} of {len(tokens)} tokens.")
        rows = np.empty((count, self.vocab_size), np.float32)
        _predict(tokens, self.order, self._children, self._tokens, self._log_probs, self._log_backoffs, rows)
        return rows


def checked_tokens(tokens: Tokens, vocab_size: int) -> Tokens:
    tokens = np.ascontiguousarray(tokens, np.int64)
    if tokens.ndim != 1 or not len(tokens) or tokens.min() < 0 or tokens.max() >= vocab_size:
        raise ValueError(f"Expected a sequence of one or more tokens from 0 to {vocab_size - 1}.")
    return tokens


def find(keys: Indices, wanted: Indices) -> Indices:
    """The places of `wanted` in the sorted `keys`."""
    places = np.searchsorted(keys, wanted)
    if (places == len(keys)).any() or (keys[places] != wanted).any():
        raise ValueError("an n-gram is listed without the shorter ones inside it")
    return places


def suffixes(keys: Sequence[Indices]) -> list[Indices]:
    """For each level but the first, the place of each n-gram's last n - 1 tokens in the level below."""
    vocab_size = len(keys[0])
    links = [np.zeros(vocab_size, np.int64)]
    for below, key in pairwise(keys):
        parent, token = np.divmod(key, vocab_size)
        links.append(find(below, links[-1][parent] * vocab_size + token))
    return links[1:]


@numba.njit(cache=True, nogil=True)
def _predict(
    text: Tokens,
    order: int,
    children: Indices,
    tokens: NDArray[np.int32],
    log_probs: NDArray[np.float32],
    log_backoffs: NDArray[np.float32],
    rows: NDArray[np.float32],
) -> None:
    first_row = len(text) - len(rows)
    contexts = np.empty(order, np.int64)  # contexts[n] is the node of the latest n + 1 tokens
    depth = 0
    for position in range(max(0, first_row - order), len(text)):
        token = text[position]
        node, matched = token, 0
        while matched < order - 1:
            shorter = contexts[matched]
            contexts[matched] = node
            matched += 1
            if matched > depth:
                break
            node, end = children[shorter], children[shorter + 1]
            high = end
            while node < high:
                middle = (node + high) >> 1
                if tokens[middle] < token:
                    node = middle + 1
                else:
                    high = middle
            if node == end or tokens[node] != token:
                break
        depth = matched
        if position < first_row:
            continue
        # Each context overwrites what it lists, and is scaled by the back-offs of all the longer ones.
        row = rows[position - first_row]
        scale = 0.0
        for n in range(depth):
            scale += log_backoffs[contexts[n]]
        for word in range(len(row)):
            row[word] = log_probs[word] + scale
        for n in range(depth):
            scale -= log_backoffs[contexts[n]]
            for child in range(children[contexts[n]], children[contexts[n] + 1]):
                row[tokens[child]] = log_probs[child] + scale

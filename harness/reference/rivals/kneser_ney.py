"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), whole or pruned to a size in bytes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness.reference.lm.protocol import Tokens

from .ngram import MAX_ORDER, Floats, Indices, NGramModel, checked_tokens, suffixes
from .packed import pack, packed_sizes

MAX_NGRAMS = 100_000_000  # tokens times order

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class _Counts:
    """The n-grams of one order that occur. `parent` and `suffix` are places in the order below."""

    token: Indices
    parent: Indices
    suffix: Indices
    count: Indices

    def over_context(self, values: Floats | Indices) -> Floats:
        """For each n-gram, the sum of `values` over all that share its first n - 1 tokens."""
        return np.asarray(np.bincount(self.parent, values)[self.parent], np.float64)


def unigram(tokens: Tokens, vocab_size: int) -> NGramModel:
    """Token frequencies, discounted so that an unseen token keeps a fair share."""
    return kneser_ney(tokens, vocab_size, order=1)


def kneser_ney(tokens: Tokens, vocab_size: int, order: int) -> NGramModel:
    """The model of one unbroken sequence of tokens, with every n-gram that occurs."""
    counts = _count(tokens, vocab_size, order)
    return _estimate(counts, [np.ones(len(level.count), bool) for level in counts])


def pruned_kneser_ney(tokens: Tokens, vocab_size: int, order: int, max_bytes: int) -> bytes:
    """A packed model of at most `max_bytes`. `unpack` loads it, so what is scored is what was weighed.

    N-grams are kept in order of the relative entropy that dropping each would cost. The survivors are then
    estimated afresh, because Kneser-Ney's continuation counts are poor stand-ins for the n-grams that went.
    """
    counts = _count(tokens, vocab_size, order)
    fan_out = max((int(np.bincount(level.parent).max()) for level in counts[1:]), default=0)
    fixed, each = packed_sizes(vocab_size, len(counts), fan_out)
    if max_bytes < fixed:
        raise ValueError(f"A budget of {max_bytes:,} bytes is too small: the unigrams alone take {fixed:,}.")
    sizes = [len(level.count) for level in counts]
    costs = np.repeat([0, *each], sizes)
    # A stable sort puts an n-gram behind the shorter ones that it needs, whose worth is never less.
    ranking = np.argsort(-np.concatenate(_worth(counts)), kind="stable")
    kept = np.empty(len(ranking), bool)
    kept[ranking] = fixed + np.cumsum(costs[ranking]) <= max_bytes
    return pack(_estimate(counts, np.split(kept, np.cumsum(sizes)[:-1])))


def _count(tokens: Tokens, vocab_size: int, order: int) -> list[_Counts]:
    if not 1 <= order <= MAX_ORDER:
        raise ValueError(f"The order must be from 1 to {MAX_ORDER}, not {order}.")
    if len(tokens) * order > MAX_NGRAMS:
        raise ValueError(f"{len(tokens):,} tokens times order {order} is over the limit of {MAX_NGRAMS:,}.")
    tokens = checked_tokens(tokens, vocab_size)
    keys, counts = [np.arange(vocab_size)], [np.bincount(tokens, minlength=vocab_size)]
    places = tokens  # of the n-gram that starts at each position
    for n in range(1, min(order, len(tokens))):
        key, places, count = np.unique(
            places[:-1] * vocab_size + tokens[n:], return_inverse=True, return_counts=True
        )
        keys.append(key)
        counts.append(count)
    links = [np.zeros(vocab_size, np.int64), *suffixes(keys)]
    return [
        _Counts(key % vocab_size, key // vocab_size, link, count)
        for key, link, count in zip(keys, links, counts, strict=True)
    ]


def _estimate(levels: list[_Counts], kept: list[Mask]) -> NGramModel:
    # A kept n-gram counts once toward its suffix, giving continuation counts. A pruned one counts in full.
    counts = [level.count for level in levels]
    for n, (level, keep) in enumerate(zip(levels[1:], kept[1:], strict=True)):
        repeats = np.bincount(level.suffix[keep], level.count[keep] - 1, len(counts[n]))
        counts[n] = counts[n] - repeats.astype(np.int64)
    probabilities = _interpolate(levels, counts)
    keys, places = [], np.zeros(1, np.int64)
    for level, keep in zip(levels, kept, strict=True):
        keys.append(places[level.parent[keep]] * len(counts[0]) + level.token[keep])
        places = np.cumsum(keep) - 1
    return NGramModel.normalised(keys, [p[keep] for p, keep in zip(probabilities, kept, strict=True)])


def _interpolate(levels: list[_Counts], counts: list[Indices]) -> list[Floats]:
    probabilities = [np.array([1 / len(counts[0])])]
    for level, count in zip(levels, counts, strict=True):
        own = (count - _discounts(count)[count.clip(max=3)]) / level.over_context(count)
        probabilities.append(own + (1 - level.over_context(own)) * probabilities[-1][level.suffix])
    return probabilities[1:]


def _discounts(counts: Indices) -> Floats:
    """For counts of 0, 1, 2 and more, from how many n-grams have each count."""
    having = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    if having.all():
        sizes = np.arange(1, 4)
        discounts = sizes - (sizes + 1) * having[0] / (having[0] + 2 * having[1]) * having[1:] / having[:-1]
        if (discounts > 0).all():
            return np.array([0, *discounts])
    return np.array([0, 0.5, 1, 1.5])  # too few rare n-grams to estimate from, as among single characters


def _worth(levels: list[_Counts]) -> list[Floats]:
    """The nats of training text that each n-gram saves, or that a longer one which needs it saves."""
    probabilities = _interpolate(levels, [level.count for level in levels])
    worth = [np.full(len(probabilities[0]), np.inf)]
    for level, listed, below in zip(levels[1:], probabilities[1:], probabilities, strict=False):
        shorter = below[level.suffix]
        spare, spare_below = (np.maximum(1 - level.over_context(p), 1e-15) for p in (listed, shorter))
        backoff = (spare + listed) / (spare_below + shorter)  # the context's, once the n-gram is dropped
        loss = listed * np.log(listed / (backoff * shorter)) + spare * np.log(spare / (backoff * spare_below))
        worth.append(level.over_context(level.count) * loss)
    for n in range(len(levels) - 1, 0, -1):
        np.maximum.at(worth[n - 1], levels[n].parent, worth[n])
        np.maximum.at(worth[n - 1], levels[n].suffix, worth[n])
    return worth

"""Chooses the nodes and entries that save the most loss for their bytes, and their probabilities.

A byte has a price in nats, which is searched for so that what is worth its price just fills the budget.
A node matters only for the tokens that deeper nodes do not list. So, as in Kneser-Ney smoothing, it is then
fitted again to the mass that backs off to it, and the choice is made afresh.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from .trie_file import BACKOFF_BITS, UNIT, Layout, node_words, write
from .trie_gather import Floats, Statistics
from .trie_keys import Indices, Integers

Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]

PRIOR = 2.0  # positions' worth of trust in the parent
LOWEST_PRICE = 0.02  # cheaper bytes would go to fitting noise
ROUNDS = 4
_SWEEPS = 3
_HALVINGS = 11
_TINY = 1e-12


class _Tree(NamedTuple):
    parents: Integers
    first_cell: Integers
    above: Indices
    mass: Floats


class _Evidence(NamedTuple):
    """What backs off to each node. A token's probability is about its `mass` over the positions that ask."""

    mass: Doubles  # by cell
    asking: Doubles  # by node: the positions that ask for a token which no deeper node lists
    answered: Doubles  # by cell: how many fewer ask for this one


class _Choice(NamedTuple):
    probability: Doubles  # by cell, exactly as a lookup will find it
    code: NDArray[np.int16]  # by cell; -1 where the token is not listed
    backoff: Integers  # by node, in units
    kept: Mask  # by node


def fit(statistics: Statistics, tokenizer: bytes, budget: int, top_k: int) -> bytes:
    """The file, of at most `budget` bytes, which must be enough for the root."""
    tree = _Tree(statistics.parents, statistics.first_cell, statistics.above, statistics.mass)
    nodes, cells, vocab_size = len(tree.parents), len(tree.mass), len(statistics.digits)
    bare = Layout(vocab_size, statistics.width, len(tokenizer))
    entry_bytes = bare.token_bytes + 1
    node_bytes = bare.key_bytes + replace(bare, nodes=budget // 16, entries=budget // 4).node_bytes
    choice = _Choice(
        np.empty(cells), np.full(cells, -1, np.int16), np.zeros(nodes, np.int64), np.zeros(nodes, bool)
    )

    def layout_at(price: float) -> Layout:
        limit = min(top_k, vocab_size - 1)
        counts = _choose(tree, evidence, price * entry_bytes, price * node_bytes, limit, choice)
        return replace(bare, nodes=counts[0], entries=counts[1] + 1)

    for _ in range(ROUNDS):
        evidence = _backed_off(tree, choice)
        low = high = LOWEST_PRICE
        while (layout := layout_at(high)).size > budget:
            low, high = high, high * 8
        if low < high:
            for _ in range(_HALVINGS):
                middle = math.sqrt(low * high)
                low, high = (middle, high) if layout_at(middle).size > budget else (low, middle)
            layout = layout_at(high)

    kept = choice.kept
    owners = np.repeat(np.arange(nodes), np.diff(tree.first_cell))
    listed = (choice.code >= 0) & kept[owners] & (owners > 0)
    children = np.bincount(tree.parents[kept][1:], minlength=nodes)[kept]
    entries = np.bincount(owners[listed], minlength=nodes)[kept]
    return write(
        layout,
        tokenizer,
        tokens=np.append(0, statistics.tokens[listed]),
        keys=statistics.keys[kept],
        codes=np.append(0, choice.code[listed]),
        root=choice.code[:vocab_size].astype(np.int64),
        digits=statistics.digits,
        nodes=node_words(layout, choice.backoff[kept], children, entries),
    )


@numba.njit(cache=True, nogil=True)
def _backed_off(tree: _Tree, choice: _Choice) -> _Evidence:
    parents, first_cell, above, own = tree
    mass, asking, answered = own.astype(np.float64), np.zeros(len(parents)), np.zeros(len(own))
    for node in range(len(parents) - 1, -1, -1):
        cells = range(first_cell[node], first_cell[node + 1])
        for cell in cells:
            asking[node] += own[cell]
        if not node:
            break
        weight = math.exp(choice.backoff[node] * UNIT) if choice.kept[node] else 1.0
        asking[parents[node]] += weight * asking[node]
        for cell in cells:
            if choice.kept[node] and choice.code[cell] >= 0:
                answered[above[cell]] += weight * asking[node]
            else:
                mass[above[cell]] += mass[cell]
                answered[above[cell]] += weight * answered[cell]
    return _Evidence(mass, asking, answered)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _choose(
    tree: _Tree,
    evidence: _Evidence,
    entry_price: float,
    node_price: float,
    top_k: int,
    choice: _Choice,
) -> tuple[int, int]:
    """Fill in `choice`, from the root down, and count the nodes and entries that it keeps."""
    parents, first_cell, above, _ = tree
    mass, asking, answered = evidence
    probability, code, backoff, kept = choice
    vocab_size = first_cell[1]
    sums, worth, entries = np.empty(len(parents)), np.zeros(len(parents)), np.zeros(len(parents), np.int64)
    shorter, seen, expected = np.empty((3, vocab_size))

    for token in range(vocab_size):
        seen[token] = mass[token] / (max(asking[0] - answered[token], 0) + PRIOR)
    total, rounded = seen.sum(), 0.0
    for token in range(vocab_size):
        code[token] = _code(seen[token] / total, 0.5)
        rounded += _probability(code[token])
    backoff[0] = round(-math.log(rounded) / UNIT)
    sums[0] = rounded * math.exp(backoff[0] * UNIT)
    for token in range(vocab_size):
        probability[token] = _probability(code[token]) * sums[0] / rounded

    for node in range(1, len(parents)):
        first, count = first_cell[node], first_cell[node + 1] - first_cell[node]
        all_seen, all_expected = PRIOR, asking[node] + PRIOR
        for i in range(count):
            shorter[i] = probability[above[first + i]]
            seen[i] = mass[first + i] + PRIOR * shorter[i]
            expected[i] = (max(asking[node] - answered[first + i], 0) + PRIOR) * shorter[i]
            all_seen += mass[first + i]
            all_expected -= answered[first + i] * shorter[i]
        codes, price = code[first : first + count], entry_price
        while True:
            listed, saved, rest = _list(seen, expected, all_seen, all_expected, price, codes)
            if listed <= top_k:
                break
            price *= 1.25
        backoff[node], sums[node] = 0, sums[parents[node]]
        if listed:
            weight, total = _round(shorter, seen, expected, rest, sums[node], codes)
            if abs(weight) < 1 << BACKOFF_BITS - 1:
                backoff[node], sums[node] = int(weight), total
                worth[node], entries[node] = saved - entry_price * listed, listed
            else:
                codes[:] = -1
        scale = math.exp(backoff[node] * UNIT) if listed else 1.0
        for i in range(count):
            probability[first + i] = shorter[i] * scale if codes[i] < 0 else _probability(codes[i])

    for node in range(len(parents) - 1, 0, -1):
        worth[parents[node]] += max(worth[node] - node_price, 0)
    kept[0] = True
    kept_nodes, kept_entries = 1, 0
    for node in range(1, len(parents)):
        kept[node] = kept[parents[node]] and worth[node] > node_price
        kept_nodes += kept[node]
        kept_entries += kept[node] * entries[node]
    return kept_nodes, kept_entries


@register_jitable(error_model="numpy")
def _list(
    seen: Doubles,
    expected: Doubles,
    rest_seen: float,
    rest_expected: float,
    price: float,
    codes: NDArray[np.int16],
) -> tuple[int, float, float]:
    """Mark the tokens to list with code 0. Gives their number, the nats saved and the scale of the rest.

    A token is listed if fitting it apart from the unlisted rest saves more than `price`.
    """
    codes[:] = -1
    listed, saved = 0, 0.0
    for sweep in range(_SWEEPS):
        before = saved
        for i in range(len(codes)):
            was = codes[i] >= 0
            pool_seen, pool_expected = rest_seen + was * seen[i], rest_expected + was * expected[i]
            left_seen, left_expected = pool_seen - seen[i], pool_expected - expected[i]
            excess = seen[i] * pool_expected - expected[i] * pool_seen
            # Pearson's χ² bounds the saving, and spares most tokens the logarithms.
            hopeless = excess**2 <= price * pool_seen * expected[i] * left_expected
            # At first, tokens look too rare only because the common ones are not yet listed.
            if not was and (hopeless or min(left_seen, left_expected) < _TINY or (not sweep and excess < 0)):
                continue
            saving = (
                _fit(seen[i], expected[i]) + _fit(left_seen, left_expected) - _fit(pool_seen, pool_expected)
            )
            if (saving > price) != was:
                sign = -1 if was else 1
                codes[i] += sign
                listed, saved = listed + sign, saved + sign * saving
                rest_seen, rest_expected = rest_seen - sign * seen[i], rest_expected - sign * expected[i]
        if saved == before:
            break
    return listed, saved, rest_seen / rest_expected


@register_jitable(error_model="numpy")
def _round(
    shorter: Doubles,
    seen: Doubles,
    expected: Doubles,
    rest: float,
    parent_sum: float,
    codes: NDArray[np.int16],
) -> tuple[float, float]:
    """Give the listed tokens their codes. Gives the back-off weight in units, and the distribution's sum."""
    unlisted, total = parent_sum, 0.0
    for i in range(len(codes)):
        if codes[i] >= 0:
            unlisted -= shorter[i]
            total += shorter[i] * seen[i] / expected[i]
    total += rest * unlisted
    for toward_zero in (0.5, 1.0):  # nearest, unless that would starve the unlisted tokens
        spare = 1.0
        for i in range(len(codes)):
            if codes[i] >= 0:
                codes[i] = _code(shorter[i] * seen[i] / expected[i] / total, toward_zero)
                spare -= _probability(codes[i])
        if spare > rest * unlisted / total / 2:
            break
    weight = np.rint(np.log(spare / unlisted) / UNIT)
    return weight, 1 - spare + unlisted * np.exp(weight * UNIT)


@register_jitable(error_model="numpy")
def _fit(seen: float, expected: float) -> float:
    return float(seen * np.log(seen / expected))


@register_jitable
def _code(probability: float, toward_zero: float) -> int:
    steps = math.sqrt(-math.log(min(max(probability, _TINY), 1.0)) / UNIT)
    return min(max(int(steps + toward_zero) - 1, 0), 255)


@register_jitable
def _probability(code: int) -> float:
    return math.exp(-((code + 1) ** 2) * UNIT)

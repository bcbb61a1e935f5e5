"""Lookups in the trie.

A lookup is a chain of dependent reads whose branches no processor can guess. So the searches avoid
branches, and a block of positions goes down together, level by level, which lets their reads overlap.
The functions marked `register_jitable` also run as plain Python, which is how their reads are counted.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from harness.reference.lm.protocol import Tokens

from .trie_bits import LANES, lowest_one, matches, ones
from .trie_file import BACKOFF_BITS, UNIT, Arrays
from .trie_keys import MAX_DEPTH, Indices, Integers, room_to_spell, spell

BLOCK = 512
_RARE_STEP = 8  # so few nodes have room for it that a branch around it is well guessed
_MOST_JUMPS = 1 << 16

at = np.uintp  # an unsigned index spares numba's test for a negative one
inlined: Any = register_jitable(forceinline=True)


class Index(NamedTuple):
    """What takes the place of the searches, for scoring."""

    levels: int  # at the top, which `jumps` covers
    jumps: Indices  # a child is at [node + 1, key + 1], where -1 stands for no node and for no key
    masks: Integers  # for each node, a bit for each child's key; empty for token keys, which are too many


@inlined  # type: ignore[untyped-decorator]
def search(items: NDArray[Any], keys: Indices, places: Indices, lasts: Indices, count: int) -> None:
    """Fibonacci-step search: move each of `count` places up to its key, and at most to its last.

    The distance is found term by term in its Zeckendorf form. No two terms of that are neighbours, so a
    pass can try two neighbouring steps at once.
    """
    furthest = np.int32(0)
    for slot in range(count):
        furthest = max(furthest, np.int32(lasts[slot] - places[slot]))
    short, long = 1, 2
    while short + long <= furthest:
        short, long = short + long, short + 2 * long
    while short > 0:
        for slot in range(count):
            place, last, key = places[slot], lasts[slot], keys[slot]
            if short >= _RARE_STEP and place + short > last:
                continue
            near, far = min(place + short, last), min(place + long, last)
            # Past the key, the shift gives -1. LLVM would turn a conditional into a branch.
            places[slot] = max(
                place, near | (key - items[at(near)]) >> 31, far | (key - items[at(far)]) >> 31
            )
        short, long = 2 * short - long, long - short


@inlined  # type: ignore[untyped-decorator]
def owned(nodes: Integers, node: int, skipped_bits: int, bits: int) -> tuple[int, int]:
    """A node's range of children or of entries."""
    shift, mask = BACKOFF_BITS + skipped_bits, (1 << bits) - 1
    return nodes[at(node)] >> shift & mask, nodes[at(node + 1)] >> shift & mask


@inlined  # type: ignore[untyped-decorator]
def backoff(nodes: Integers, node: int) -> int:
    sign = 1 << BACKOFF_BITS - 1
    return int((nodes[at(node)] & 2 * sign - 1 ^ sign) - sign)


@inlined  # type: ignore[untyped-decorator]
def units(code: int) -> int:
    return -((code + 1) ** 2)


@inlined  # type: ignore[untyped-decorator]
def _keep(going: Indices, flags: Indices, count: int) -> int:
    """Close up the flagged items. Within a pass, its stores' late addresses would hold up the next reads."""
    kept = 0
    for slot in range(count):
        going[at(kept)] = going[slot]
        kept += flags[slot]
    return kept


@numba.njit(cache=True, nogil=True)
def tabulate(trie: Arrays) -> Index:
    """Every search, done once."""
    span = 1 + (2 * trie.width or len(trie.root))
    levels, rows, more = 0, 0, 1
    while rows < more and more * span <= _MOST_JUMPS and levels < MAX_DEPTH:
        levels, rows, more = levels + 1, more, owned(trie.nodes, more - 1, 0, trie.child_bits)[1]
    jumps = np.full((rows + 1, span), -1, np.int32)
    masks = np.zeros(len(trie.keys) if trie.width else 0, np.int64)
    for node in range(max(rows, len(masks))):
        start, stop = owned(trie.nodes, node, 0, trie.child_bits)
        for child in range(start, stop):
            if node < rows:
                jumps[node + 1, trie.keys[child] + 1] = child
            if trie.width:
                masks[node] |= 1 << trie.keys[child]
    return Index(levels, jumps, masks)


@register_jitable
def no_index() -> Index:
    return Index(0, np.empty((0, 0), np.int32), np.empty(0, np.int64))


@register_jitable
def descend(
    nodes: Integers, child_bits: int, keys: NDArray[Any], path: Indices, newest: Indices, index: Index
) -> tuple[Indices, Indices]:
    """For each context, the nodes on its way down, as (depth, context), and the depth that it reaches."""
    levels, jumps, masks = index
    trail = np.empty((MAX_DEPTH + 1, len(newest)), np.int32)
    work = np.empty((6, len(newest)), np.int32)
    depths, going, found, wanted, places, lasts = work[0], work[1], work[2], work[3], work[4], work[5]
    for context in range(len(newest)):
        trail[0, context] = depths[context] = 0
    for depth in range(levels):
        for context in range(len(newest)):
            key = path[at(max(newest[context] - depth, 0))]
            child = jumps[at(trail[depth, context] + 1), at(key + 1)]
            trail[depth + 1, context] = child
            depths[context] += child >= 0
    for context in range(len(newest)):
        going[context], found[context] = context, depths[context] == levels
    count = _keep(going, found, len(newest))
    for depth in range(levels, MAX_DEPTH):
        here, below = trail[depth], trail[depth + 1]
        if len(masks):
            for slot in range(count):
                context = going[slot]
                node = here[at(context)]
                # NO_KEY becomes 63, a bit that no mask has.
                later = masks[at(node)] >> (path[at(newest[at(context)] - depth)] & 63)
                below[at(context)] = owned(nodes, node, 0, child_bits)[1] - ones(later)
                found[slot] = later & 1
                depths[at(context)] = depth + (later & 1)
        else:
            parents = 0
            for slot in range(count):
                context = going[slot]
                start, stop = owned(nodes, here[at(context)], 0, child_bits)
                going[at(parents)], places[at(parents)], lasts[at(parents)] = context, start, stop - 1
                wanted[at(parents)] = path[at(newest[at(context)] - depth)]
                parents += start < stop
            count = parents
            search(keys, wanted, places, lasts, count)
            for slot in range(count):
                context, child = going[slot], places[slot]
                found[slot] = keys[at(child)] == wanted[slot]
                below[at(context)], depths[at(context)] = child, depth + found[slot]
        count = _keep(going, found, count)
        if not count:
            break
    return trail, depths


@register_jitable
def find_contexts(trie: Arrays, text: Tokens, first: int, stop: int, index: Index) -> tuple[Indices, Indices]:
    """Fingerprint and descend for the contexts that end at each of `text[first:stop]`."""
    recent = text[max(0, first + 1 - MAX_DEPTH) : stop]
    path, newest = room_to_spell(len(recent), trie.width)
    spell(recent, trie.digits, trie.width, path, newest)
    found: tuple[Indices, Indices] = descend(
        trie.nodes, trie.child_bits, trie.keys, path, newest[first - stop :], index
    )
    return found


@register_jitable
def back_off(trie: Arrays, trail: Indices, depths: Indices, targets: Tokens, totals: Indices) -> None:
    """Each target's log-probability in units, from the deepest node that lists it."""
    _, root, nodes, _, tokens, codes, _, child_bits, entry_bits = trie
    count = len(targets)
    going, unlisted = np.empty(count, np.int32), np.empty(count, np.int32)
    for context in range(count):
        going[context], totals[context] = context, 0
    for rise in range(MAX_DEPTH + 1):
        for slot in range(count):
            place = at(going[slot])
            node, target = trail[at(depths[place] - rise), place], targets[place]
            if not node:
                totals[place] += backoff(nodes, node) + units(root[at(target)])
                unlisted[slot] = 0
                continue
            start, stop = owned(nodes, node, child_bits, entry_bits)
            equal = matches(tokens, start, target)
            while (equal == 0) & (start + LANES < stop):
                start += LANES
                equal = matches(tokens, start, target)
            entry = start + lowest_one(equal | 1 << LANES)
            missed = (entry - stop) >> 63 ^ -1  # all ones or all zeros, as a branch would be misguessed
            listed = units(codes[at(min(entry, stop - 1))])
            totals[place] += listed & ~missed | backoff(nodes, node) & missed
            unlisted[slot] = -missed
        count = _keep(going, unlisted, count)
        if not count:
            break


@register_jitable
def listing(trie: Arrays, trail: Indices, depths: Indices) -> tuple[int, int]:
    """The entries of the deepest node that has any, on the first context's way down."""
    start = stop = 0
    for depth in range(depths[0], 0, -1):
        start, stop = owned(trie.nodes, trail[depth, 0], trie.child_bits, trie.entry_bits)
        if start < stop:
            break
    return start, stop


@inlined  # type: ignore[untyped-decorator]
def _check(text: Tokens, vocab_size: int) -> None:
    outside: Any = False
    for position in range(len(text)):
        outside |= at(text[position]) >= at(vocab_size)
    if outside:
        raise ValueError("a token lies outside the trie's vocabulary")


@numba.njit(cache=True, nogil=True)
def candidates(trie: Arrays, text: Tokens) -> tuple[int, int]:
    _check(text, len(trie.root))
    trail, depths = find_contexts(trie, text, len(text) - 1, len(text), no_index())
    entries: tuple[int, int] = listing(trie, trail, depths)
    return entries


@numba.njit(cache=True, nogil=True)
def log_probs(trie: Arrays, index: Index, text: Tokens, out: NDArray[np.float32]) -> None:
    scratch = np.empty(BLOCK, np.int32)
    for first in range(0, len(out), BLOCK):
        stop = min(first + BLOCK, len(out))
        _check(text[first : stop + 1], len(trie.root))
        trail, depths = find_contexts(trie, text, first, stop, index)
        back_off(trie, trail, depths, text[first + 1 : stop + 1], scratch)
        for position in range(stop - first):
            out[at(first + position)] = np.float32(scratch[position]) * np.float32(UNIT)


@numba.njit(cache=True, nogil=True)
def distributions(trie: Arrays, text: Tokens, rows: NDArray[np.float32]) -> None:
    _, root, nodes, _, tokens, codes, _, child_bits, entry_bits = trie
    first = len(text) - len(rows)
    _check(text[max(0, first + 1 - MAX_DEPTH) :], len(root))
    trail, depths = find_contexts(trie, text, first, len(text), no_index())
    for context in range(len(rows)):
        # Each node overwrites what it lists, and is scaled by the back-off weights of all the deeper ones.
        row, scale = rows[context], 0
        for depth in range(depths[context] + 1):
            scale += backoff(nodes, trail[depth, context])
        for token in range(len(root)):
            row[token] = np.float32(np.int32(units(root[token]) + scale)) * np.float32(UNIT)
        for depth in range(depths[context] + 1):
            node = trail[depth, context]
            scale -= backoff(nodes, node)
            start, stop = owned(nodes, node, child_bits, entry_bits)
            for entry in range(start, stop):
                row[tokens[at(entry)]] = np.float32(units(codes[at(entry)]) + scale) * np.float32(UNIT)


@numba.njit(cache=True, nogil=True)
def deepest(nodes: Integers, child_bits: int, keys: Indices, path: Indices, newest: Indices) -> Indices:
    """The node at which each context's descent ends."""
    trail, depths = descend(nodes, child_bits, keys, path, newest, no_index())
    for context in range(len(newest)):
        depths[context] = trail[depths[context], context]
    ends: Indices = depths
    return ends

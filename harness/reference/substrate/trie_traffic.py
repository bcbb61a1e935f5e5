"""The memory that a lookup in the trie reads, found by running its kernels as Python on watched arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .processor import LINE
from .trie import Trie, as_tokens
from .trie_file import Arrays
from .trie_kernels import back_off, descend, listing, no_index, owned
from .trie_keys import fingerprints, room_to_spell, spell


@dataclass(frozen=True)
class _Watched:
    array: NDArray[Any]
    offset: int  # in the file, which is mapped at the start of a page
    lines: set[int]

    def __getitem__(self, index: int) -> int:
        start = self.offset + int(index) * self.array.strides[0]
        self.lines.update((start // LINE, (start + self.array.itemsize - 1) // LINE))
        return int(self.array[index]) if index < len(self.array) else 0  # `matches` reads past the end


def bytes_touched(trie: Trie, tokens: ArrayLike, whole: bool = False) -> NDArray[np.int64]:
    """For each token after the first, the bytes of the distinct cache lines of the file that it takes.

    That is the newest token's digits, the descent, every candidate of the leaf, and the back-off to the
    token that does come next. No line is taken to be in the cache from the token before. With `whole`, it is
    the whole distribution: the root, and every entry on the way down.
    """
    text = as_tokens(tokens)
    trie.log_probs(text)  # refuses tokens outside the vocabulary
    lines: set[int] = set()
    fields: list[Any] = [
        _Watched(field, field.ctypes.data - trie.content.ctypes.data, lines)
        if isinstance(field, np.ndarray)
        else field
        for field in trie.arrays
    ]
    watched = Arrays(*fields)
    path, newest = fingerprints(text, np.ascontiguousarray(trie.arrays.digits), watched.width)
    touched = np.empty(len(text) - 1, np.int64)
    for position in range(len(touched)):
        lines.clear()
        here = slice(position, position + 1)
        spell(text[here], watched.digits, watched.width, *room_to_spell(1, watched.width))
        trail, depths = descend(
            watched.nodes, watched.child_bits, watched.keys, path, newest[here], no_index()
        )
        ranges = [listing(watched, trail, depths)]
        if whole:
            visited = trail[: depths[0] + 1, 0]
            ranges = [owned(watched.nodes, node, watched.child_bits, watched.entry_bits) for node in visited]
            for token in (*range(0, trie.vocab_size, LINE), trie.vocab_size - 1):
                watched.root[token]
        for start, stop in ranges:
            for entry in range(start, stop):
                watched.tokens[entry], watched.codes[entry]
        back_off(watched, trail, depths, text[1:][here], np.empty(1, np.int32))
        touched[position] = LINE * len(lines)
    return touched

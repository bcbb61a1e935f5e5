"""The trie as flat arrays, and the file that holds them as they are used. docs/trie.md has the layout."""

import json
import struct
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.reference.lm.protocol import Tokenizer
from harness.reference.lm.tokens import describe, from_description

from .trie_keys import Integers, digit_width

Bytes = NDArray[np.uint8]

MAGIC = b"ZECKTRIE"
VERSION = 1
MAX_BYTES = 64_000_000  # a node's two pointers then fit 48 bits
MAX_VOCABULARY = 1 << 20
MAX_TOKENIZER_BYTES = 64_000_000

# Logarithms are whole numbers of this unit. Code c is the probability exp(-(c + 1)² · UNIT), which is finest
# near 1 and reaches 5e-10. A back-off weight is a signed number of units.
UNIT = 1 / 3072
BACKOFF_BITS = 16

_PREFIX = struct.Struct("<8sII")  # magic, version, CRC-32 of all that follows
_COUNTS = struct.Struct("<5I")
_WORD = 8  # digits and nodes are read a word at a time, so the file ends with this much padding


class Arrays(NamedTuple):
    """Views of a file. Node n owns the children and entries from its own pointers up to those of n + 1."""

    digits: Integers  # by token, in the low `width` bits
    root: Bytes  # the code of every token
    nodes: Integers  # from the low bits up: back-off weight, first child, first entry
    keys: NDArray[Any]  # by node; ascending among siblings
    tokens: NDArray[Any]  # by entry; ascending within a node. Entry 0 is unused, as is the root's key
    codes: Bytes  # by entry
    width: int
    child_bits: int
    entry_bits: int


@dataclass(frozen=True)
class Layout:
    """The counts in a header, from which every size follows."""

    vocab_size: int
    width: int
    tokenizer_bytes: int
    nodes: int = 1
    entries: int = 1

    @property
    def token_bytes(self) -> int:
        return np.min_scalar_type(self.vocab_size - 1).itemsize

    @property
    def key_bytes(self) -> int:
        return 1 if self.width else self.token_bytes

    @property
    def node_bytes(self) -> int:
        return (BACKOFF_BITS + self.nodes.bit_length() + self.entries.bit_length() + 7) // 8

    @property
    def sections(self) -> dict[str, tuple[int, int]]:
        """The items of each array and the bytes of one, in the file's order, which keeps items aligned."""
        return {
            "tokens": (self.entries, self.token_bytes),
            "keys": (self.nodes, self.key_bytes),
            "codes": (self.entries, 1),
            "root": (self.vocab_size, 1),
            "digits": (self.vocab_size, (self.width + 7) // 8),
            "nodes": (self.nodes + 1, self.node_bytes),
        }

    @property
    def size(self) -> int:
        arrays = sum(count * each for count, each in self.sections.values())
        return _PREFIX.size + _COUNTS.size + arrays + self.tokenizer_bytes + _WORD


def stored_tokenizer(tokenizer: Tokenizer) -> bytes:
    return zlib.compress(json.dumps(describe(tokenizer), ensure_ascii=False).encode(), 9)


def node_words(layout: Layout, backoffs: Integers, children: Integers, entries: Integers) -> Integers:
    """The nodes, from each one's back-off weight and its numbers of children and of entries."""
    first_child, first_entry = (np.cumsum(np.append(1, counts)) for counts in (children, entries))
    pointers = first_child | first_entry << layout.nodes.bit_length()
    words: Integers = np.append(backoffs, 0) % (1 << BACKOFF_BITS) | pointers << BACKOFF_BITS
    return words


def write(layout: Layout, tokenizer: bytes, **arrays: Integers) -> bytes:
    parts = [_COUNTS.pack(layout.vocab_size, layout.width, len(tokenizer), layout.nodes, layout.entries)]
    for name, (count, each) in layout.sections.items():
        parts.append(arrays[name].astype("<i8").view(np.uint8).reshape(count, _WORD)[:, :each].tobytes())
    body = b"".join([*parts, tokenizer, bytes(_WORD)])
    return _PREFIX.pack(MAGIC, VERSION, zlib.crc32(body)) + body


def read(content: Bytes) -> tuple[Arrays, Tokenizer]:
    """Check a file, and give views of it."""
    layout = _checked_layout(content)
    views: dict[str, Any] = {}
    offset = _PREFIX.size + _COUNTS.size
    for name, (count, each) in layout.sections.items():
        dtype = "<i8" if name in ("digits", "nodes") else f"<u{each}"
        views[name] = np.ndarray(count, dtype, content, offset, (each,))
        offset += count * each
    arrays = Arrays(
        **views,
        width=layout.width,
        child_bits=layout.nodes.bit_length(),
        entry_bits=layout.entries.bit_length(),
    )
    _check_pointers(arrays)
    try:
        description = zlib.decompressobj().decompress(content[offset:-_WORD].data, MAX_TOKENIZER_BYTES)
        tokenizer = from_description(json.loads(description))
    except zlib.error, json.JSONDecodeError, UnicodeError, RecursionError:
        raise ValueError("it is damaged: its tokenizer cannot be read") from None
    if not 0 <= tokenizer.start < tokenizer.vocab_size == layout.vocab_size:
        raise ValueError("it is damaged: its tokenizer does not fit its vocabulary")
    return arrays, tokenizer


def _checked_layout(content: Bytes) -> Layout:
    if not MAGIC.startswith(content[: len(MAGIC)].tobytes()):
        raise ValueError("it is not a trie file")
    if len(content) < _PREFIX.size + _COUNTS.size:
        raise ValueError(f"it is truncated, with only {len(content)} bytes")
    _, version, checksum = _PREFIX.unpack_from(content.data)
    if version != VERSION:
        raise ValueError(f"it has format version {version}, and this program reads version {VERSION}")
    layout = Layout(*_COUNTS.unpack_from(content.data, _PREFIX.size))
    if (
        not 2 <= layout.vocab_size <= MAX_VOCABULARY
        or layout.width not in (0, digit_width(layout.vocab_size, "zeckendorf"))
        or min(layout.nodes, layout.entries) < 1
        or layout.size > MAX_BYTES
        or layout.node_bytes > _WORD
    ):
        raise ValueError("it is damaged: its header gives impossible sizes")
    if len(content) != layout.size:
        state = "truncated" if len(content) < layout.size else "damaged"
        raise ValueError(f"it is {state}, with {len(content):,} bytes where its header gives {layout.size:,}")
    if zlib.crc32(content[_PREFIX.size :].data) != checksum:
        raise ValueError("it is damaged: its contents do not match their checksum")
    return layout


def _check_pointers(arrays: Arrays) -> None:
    """The kernels check no bounds, so a file with a right checksum must still lead nowhere outside itself."""
    pointers = arrays.nodes >> BACKOFF_BITS
    for bits, targets in ((arrays.child_bits, arrays.keys), (arrays.entry_bits, arrays.tokens)):
        firsts, pointers = pointers & ((1 << bits) - 1), pointers >> bits
        if firsts[0] != 1 or firsts[-1] != len(targets) or (np.diff(firsts) < 0).any():
            raise ValueError("it is damaged: its nodes are out of order")
    if arrays.tokens.max() >= len(arrays.root):
        raise ValueError("it is damaged: it lists a token outside its vocabulary")
    if arrays.keys.max() >= (2 * arrays.width or len(arrays.root)):
        raise ValueError("it is damaged: a node has an impossible key")
    digits = arrays.digits & ((1 << arrays.width) - 1)
    if arrays.width and (not digits.all() or (digits & digits >> 1).any()):
        raise ValueError("it is damaged: a token's digits are no Zeckendorf form")

"""The smallest plain form of an n-gram model, for comparisons at equal bytes.

After the header, each order holds its n-grams' last tokens, a byte for each probability, and how many n-grams
of the next order extend each. The first order needs no tokens and the last no extensions. Back-off weights
are not stored, because they follow from the probabilities.
"""

import struct
import zlib

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .ngram import Floats, Indices, NGramModel

_MAGIC = b"NGR\x01"  # the last byte is the version
_HEADER = struct.Struct("<4sIIIB")  # magic, CRC-32 of all after it, vocabulary, most extensions, order
# Code c is the probability exp(-((c + 1) · step)²): fine near 1, where most of the mass is, and down to 1e-9.
_PROBABILITIES = np.exp(-np.square(np.arange(1, 257) * (4.55 / 256)))


def packed_sizes(vocab_size: int, order: int, fan_out: int) -> tuple[int, list[int]]:
    """Most bytes for the header and the unigrams, and for one n-gram of each higher order."""
    token, extensions = _integers(vocab_size - 1).itemsize, _integers(fan_out).itemsize
    unigram, *rest = (1 + token * (n > 1) + extensions * (n < order) for n in range(1, order + 1))
    return _HEADER.size + vocab_size * unigram, rest


def pack(model: NGramModel) -> bytes:
    """The model with its probabilities rounded to eight bits."""
    vocab_size = model.vocab_size
    extensions = [
        np.bincount(level.keys // vocab_size, minlength=len(below.keys))
        for below, level in zip(model.levels, model.levels[1:], strict=False)
    ]
    fan_out = max((int(counts.max()) for counts in extensions), default=0)
    arrays = []
    for n, level in enumerate(model.levels):
        if n:
            arrays.append(extensions[n - 1].astype(_integers(fan_out)))
            arrays.append((level.keys % vocab_size).astype(_integers(vocab_size - 1)))
        arrays.append(_codes(level.probabilities, level.keys // vocab_size))
    content = _HEADER.pack(_MAGIC, 0, vocab_size, fan_out, model.order)[8:] + b"".join(
        map(np.ndarray.tobytes, arrays)
    )
    return _MAGIC + _checksum(content) + content


def unpack(content: bytes) -> NGramModel:
    if content[:4] != _MAGIC or len(content) < _HEADER.size or content[4:8] != _checksum(content[8:]):
        raise ValueError("This is not a packed n-gram model of version 1, or it is damaged.")
    _, _, vocab_size, fan_out, order = _HEADER.unpack_from(content)
    offset = _HEADER.size

    def take(dtype: DTypeLike, count: int) -> Indices:
        nonlocal offset
        array = np.frombuffer(content, dtype, count, offset)
        offset += array.nbytes
        return array.astype(np.int64)

    probabilities = [_PROBABILITIES[take(np.uint8, vocab_size)]]
    keys = [np.arange(vocab_size)]
    for _ in range(order - 1):
        parents = np.repeat(np.arange(len(keys[-1])), take(_integers(fan_out), len(keys[-1])))
        keys.append(parents * vocab_size + take(_integers(vocab_size - 1), len(parents)))
        probabilities.append(_PROBABILITIES[take(np.uint8, len(parents))])
    return NGramModel.normalised(keys, probabilities)


def _codes(probabilities: Floats, parents: Indices) -> NDArray[np.uint8]:
    """The nearest codes, or the next lower ones in a context where that would starve the unlisted tokens."""
    lower = np.searchsorted(-_PROBABILITIES, -probabilities).clip(max=255)
    nearest = np.searchsorted(-np.sqrt(_PROBABILITIES[:-1] * _PROBABILITIES[1:]), -probabilities)
    spare = 1 - np.bincount(parents, probabilities)
    starved = 1 - np.bincount(parents, _PROBABILITIES[nearest]) < spare / 2
    return np.where(starved[parents], lower, nearest).astype(np.uint8)


def _integers(largest: int) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(largest).newbyteorder("<")


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4, "little")

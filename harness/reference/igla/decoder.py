"""Runs a packed model one token at a time, straight from its GF16 codes and without torch."""

import math
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.reference.formats import GF16, matvec, matvec_kernel
from harness.reference.formats.kernels import compile_cached
from harness.reference.lm.architecture import NORM_EPSILON, ROTARY_BASE

from .packed import Codes, Packed

Floats = NDArray[np.float32]

MAX_CACHE_BYTES = 2_000_000_000

_VALUES = GF16.decode(np.arange(1 << 16, dtype=np.uint16))
_multiply = matvec_kernel(GF16)


class Decoder:
    """Keeps keys and values only as far back as the mask reaches, so each token costs the same."""

    def __init__(self, model: Packed) -> None:
        shape, tensors = model.architecture, model.tensors
        if shape.visible is None or not shape.unbounded or shape.gated:
            raise ValueError(
                "generating needs an IGLA model: attention at fixed distances, rotary positions and no gate"
            )
        reach = shape.visible[-1]
        self._ring = shape.layers, reach + 1, 2 * shape.width
        if 4 * math.prod(self._ring) > MAX_CACHE_BYTES:
            raise ValueError(f"this model's keys and values are over the limit of {MAX_CACHE_BYTES:,} bytes")

        def stacked(name: str) -> Codes:
            return np.stack([tensors[f"blocks.{layer}.{name}.weight"] for layer in range(shape.layers)])

        gains = [stacked("attention_norm"), stacked("feed_forward_norm"), tensors["norm.weight"][None]]
        matrices = "attention.qkv", "attention.out", "feed_forward.up", "feed_forward.down"
        frequencies = ROTARY_BASE ** (np.arange(0, -shape.head_width, -2) / shape.head_width)
        self._model = (
            *map(stacked, matrices),
            _VALUES[np.concatenate(gains)],
            np.array(shape.visible, np.int64),
            frequencies,
            float(shape.scale),
        )
        self._embedding = tensors["embedding.weight"]
        self._head = tensors.get("head.weight", self._embedding)
        self._receptive_field = shape.layers * reach + 1
        self.reset()

    def reset(self) -> None:
        """Forget every token read so far."""
        self._cache = np.zeros(self._ring, np.float32)
        self.position = 0

    def read(self, tokens: ArrayLike) -> Floats:
        """Append one or more tokens, and return the logits of the next one."""
        given = np.atleast_1d(tokens)
        if given.ndim != 1 or not given.size or given.dtype.kind not in "iu":
            raise ValueError("tokens must be one integer or a flat sequence of them")
        if given.min() < 0 or given.max() >= len(self._embedding):
            raise ValueError(f"tokens must be from 0 to {len(self._embedding) - 1}")
        # Earlier tokens cannot affect this prediction or any later one.
        inputs = _VALUES[self._embedding[given[-self._receptive_field :]]]
        hidden = np.empty(inputs.shape[1], np.float32)
        self.position += len(given)
        _read(inputs, self.position - len(inputs), self._cache, hidden, *self._model)
        logits: Floats = matvec(self._head, hidden)
        return logits


def _inner(function: Any) -> Any:
    return numba.njit(function, fastmath={"reassoc", "contract"}, error_model="numpy")


@_inner
def _norm(x: Floats, gain: Floats, out: Floats) -> None:
    squares = np.float32(0)
    for i in range(len(x)):
        squares += x[i] * x[i]
    factor = np.float32(1 / math.sqrt(squares / len(x) + NORM_EPSILON))
    for i in range(len(x)):
        out[i] = x[i] * factor * gain[i]


@_inner
def _rotate(qkv: Floats, turns: Floats) -> None:
    """Turn each head of the queries and the keys by the cosines and sines in `turns`."""
    half = turns.shape[1]
    for start in range(0, 2 * len(qkv) // 3, 2 * half):
        for i in range(half):
            a, b = qkv[start + i], qkv[start + half + i]
            qkv[start + i] = a * turns[0, i] - b * turns[1, i]
            qkv[start + half + i] = b * turns[0, i] + a * turns[1, i]


@_inner
def _attend(query: Floats, ring: Floats, slots: Any, size: int, scale: float, weights: Floats) -> None:
    """Replace each head of `query`, of `size` features, by its mix of the values in the ring's `slots`."""
    width = len(query)
    for start in range(0, width, size):
        head, largest = query[start : start + size], np.float32(-np.inf)
        for seen in range(len(slots)):
            key, score = ring[slots[seen], start:], np.float32(0)
            for i in range(size):
                score += head[i] * key[i]
            weights[seen] = score * scale
            largest = max(largest, weights[seen])
        total = np.float32(0)
        for seen in range(len(slots)):
            weights[seen] = math.exp(weights[seen] - largest)
            total += weights[seen]
        for i in range(size):
            head[i] = 0
        for seen in range(len(slots)):
            value, share = ring[slots[seen], width + start :], weights[seen] / total
            for i in range(size):
                head[i] += share * value[i]


def _read_tokens(
    inputs: Floats,  # (tokens, width), overwritten
    first_position: int,
    cache: Floats,  # (layers, reach + 1, 2 * width): a ring of keys and values
    hidden: Floats,  # receives what the head reads after the last token
    qkv: Codes,  # (layers, 3 * width, width)
    out: Codes,
    up: Codes,
    down: Codes,
    gains: Floats,  # of every attention norm, then every feed-forward norm, then the final norm
    distances: NDArray[np.int64],
    frequencies: NDArray[np.float64],
    scale: float,
) -> None:
    layers, span, width = len(cache), cache.shape[1], len(hidden)
    projected, inner = np.empty(3 * width, np.float32), np.empty(up.shape[1], np.float32)
    turns, weights = np.empty((2, len(frequencies)), np.float32), np.empty(len(distances), np.float32)
    slots = np.empty(len(distances), np.int64)
    for token in range(len(inputs)):
        x, position, visible = inputs[token], first_position + token, 0
        for i, frequency in enumerate(frequencies):
            turns[0, i], turns[1, i] = math.cos(position * frequency), math.sin(position * frequency)
        while visible < len(distances) and distances[visible] <= position:
            slots[visible] = (position - distances[visible]) % span
            visible += 1
        for layer in range(layers):
            _norm(x, gains[layer], hidden)
            _multiply(qkv[layer], hidden, projected)
            _rotate(projected, turns)
            for i in range(2 * width):
                cache[layer, slots[0], i] = projected[width + i]
            _attend(projected[:width], cache[layer], slots[:visible], 2 * len(frequencies), scale, weights)
            _multiply(out[layer], projected[:width], hidden)
            for i in range(width):
                x[i] += hidden[i]
            _norm(x, gains[layers + layer], hidden)
            _multiply(up[layer], hidden, inner)
            for i in range(len(inner)):
                inner[i] *= 0.5 + 0.5 * math.erf(inner[i] * np.float32(math.sqrt(0.5)))
            _multiply(down[layer], inner, hidden)
            for i in range(width):
                x[i] += hidden[i]
    _norm(inputs[-1], gains[-1], hidden)


_read = compile_cached(_read_tokens, "read_tokens")

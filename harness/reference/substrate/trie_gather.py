"""What a teacher predicts after each frequent context, gathered in memory that the text's length cannot grow.

Small masses are never cut off, which would bias every tail. They are rounded at random to zero or to a
threshold, which keeps each sum right on average and the table sparse.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, groupby
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from harness.reference.lm.predictions import Prediction
from harness.reference.lm.protocol import BatchingModel, LanguageModel, Tokenizer, Tokens
from harness.reference.lm.scorer import DEFAULT_WINDOW
from harness.reference.lm.windows import Window, windows

from .trie_file import BACKOFF_BITS
from .trie_kernels import deepest
from .trie_keys import MAX_DEPTH, Indices, Integers, Keys, assign_digits, digit_width, fingerprints

Floats = NDArray[np.float32]
type Sparse = Any  # scipy's csr_array

THRESHOLD = 1 / 128  # so a position leaves at most about 128 masses, whatever the vocabulary
CHUNK = 1 << 14  # positions
BATCH = 1024  # tokens that a teacher reads at once, if it can
MIN_COUNT = 2
CONTEXTS_PER_BYTE = 0.5  # to choose from; a file holds about one in fifteen bytes
MAX_CONTEXTS = 2_000_000
SAMPLED_PER_CONTEXT = 8  # positions read to find the frequent contexts
MASSES_PER_CONTEXT = 10


@dataclass(frozen=True)
class Statistics:
    """A tree of contexts in breadth-first order, with a cell for each token predicted at or below a node."""

    digits: Integers
    width: int
    parents: Integers  # by node, as is `keys`
    keys: Integers
    first_cell: Integers
    tokens: Integers  # by cell, as are the rest
    above: Indices  # the same token's cell in the parent
    mass: Floats  # summed over the positions whose descent ends at this very node


def teacher_rows(
    model: LanguageModel,
    tokenizer: Tokenizer,
    tokens: Tokens,
    progress: Callable[[int], object] | None = None,
) -> Iterator[Sparse]:
    """The teacher's distribution for every token of the text, thinned, some thousands of rows at a time."""
    window = min(model.window, DEFAULT_WINDOW)
    pieces = (tokens[first : first + CHUNK] for first in range(0, len(tokens), CHUNK))
    random = np.random.default_rng(0)
    held: list[tuple[Floats, Indices, Indices]] = []
    done = given = 0
    # A trie uses few tokens of context, so the windows need little overlap.
    for part, answer in _answers(model, windows(pieces, tokenizer.start, window, window - window // 8)):
        rows = Prediction.checked(answer, part.targets).rows
        held.append(_thin_rows(rows[:, : tokenizer.vocab_size], random))
        done += part.count
        if progress:
            progress(done)
        if done - given >= CHUNK or done == len(tokens):
            mass, columns, counts = map(np.concatenate, zip(*held, strict=True))
            starts = np.cumsum(np.append(0, counts), dtype=np.int32)
            yield sparse.csr_array((mass, columns, starts), shape=(done - given, tokenizer.vocab_size))
            held, given = [], done


def gather(
    rows: Iterable[Sparse], tokenizer: Tokenizer, tokens: Tokens, keys: Keys, budget: int
) -> Statistics:
    """Sum the rows by context, for many more contexts than `budget` bytes will hold."""
    vocab_size, most = tokenizer.vocab_size, min(max(int(CONTEXTS_PER_BYTE * budget), CHUNK), MAX_CONTEXTS)
    width = digit_width(vocab_size, keys)
    digits = assign_digits(np.bincount(tokens, minlength=vocab_size), width)

    def contexts(first: int, stop: int) -> tuple[Indices, Indices]:
        """The fingerprints of what precedes each of `tokens[first:stop]`."""
        lead = tokens[max(0, first - MAX_DEPTH) : stop - 1]
        path, newest = fingerprints(np.append(tokenizer.start, lead), digits, width)
        return path, newest[first - stop :]

    firsts = np.arange(0, len(tokens), CHUNK)
    chunks = min(len(firsts), SAMPLED_PER_CONTEXT * most // CHUNK)
    sample = firsts[np.arange(chunks) * len(firsts) // chunks]
    parents, labels = _frequent([contexts(first, min(first + CHUNK, len(tokens))) for first in sample], most)
    nodes = np.cumsum(np.append(1, np.bincount(parents[1:], minlength=len(parents)))) << BACKOFF_BITS

    # Half of the least mass that can be seen keeps every token possible.
    floor = np.full(vocab_size, THRESHOLD / 2, np.float32)
    table = sparse.csr_array((len(parents), vocab_size), dtype=np.float32)
    done, random = 0, np.random.default_rng(0)
    for chunk in rows:
        count = chunk.shape[0]
        ends = deepest(nodes, 32, labels.astype(np.int32), *contexts(done, done + count))
        table = table + _ones(ends, np.arange(count), (len(parents), count)) @ chunk
        done += count
        if table.nnz > MASSES_PER_CONTEXT * most:
            _shrink(table, MASSES_PER_CONTEXT * most * 3 // 4, random)
    everywhere = np.arange(vocab_size)
    table = table + sparse.csr_array((floor, (0 * everywhere, everywhere)), shape=table.shape)
    return Statistics(digits, width, parents, labels, *_cells(table, parents))


def _answers(model: LanguageModel, parts: Iterable[Window]) -> Iterator[tuple[Window, ArrayLike]]:
    if not isinstance(model, BatchingModel):
        yield from ((part, model.predict(part.inputs, part.count)) for part in parts)
        return
    for (length, count), alike in groupby(parts, lambda part: (len(part.tokens) - 1, part.count)):
        for batch in batched(alike, max(1, BATCH // length), strict=False):
            answers = model.predict_batch(np.stack([part.inputs for part in batch]), count)
            yield from zip(batch, np.asarray(answers), strict=True)


def _frequent(sample: list[tuple[Indices, Indices]], most: int) -> tuple[Integers, Integers]:
    """The parent and key of the `most` commonest paths. No path is commoner than its own beginning."""
    offsets = np.cumsum([0, *(len(path) for path, _ in sample)])
    path = np.concatenate([path for path, _ in sample])
    places = np.concatenate([newest + offset for (_, newest), offset in zip(sample, offsets, strict=False)])
    span, least = int(path.max()) + 1, MIN_COUNT
    nodes = np.zeros(len(places), np.int64)
    edges, counts = np.zeros(1, np.int64), np.array([len(places) + MIN_COUNT])
    for _ in range(MAX_DEPTH):
        going = (path[places] >= 0) & (counts[nodes] >= least)
        places, nodes = places[going], nodes[going]
        found, which, seen = np.unique(nodes * span + path[places], return_inverse=True, return_counts=True)
        common = seen >= least
        going = common[which]
        places, nodes = places[going] - 1, (len(edges) - 1 + np.cumsum(common))[which[going]]
        edges, counts = np.append(edges, found[common]), np.append(counts, seen[common])
        if len(counts) > most:
            least = max(least, int(np.partition(counts, -most)[-most]) + 1)
    kept = counts >= least
    parents, keys = np.divmod(edges[kept], span)
    return (np.cumsum(kept) - 1)[parents], keys


def _cells(table: Sparse, parents: Integers) -> tuple[Integers, Integers, Indices, Floats]:
    nodes = ancestors = np.arange(len(parents))
    pairs = [(ancestors, nodes)]
    while (below_root := ancestors > 0).any():
        ancestors, nodes = parents[ancestors[below_root]], nodes[below_root]
        pairs.append((ancestors, nodes))
    ancestors, nodes = map(np.concatenate, zip(*pairs, strict=True))
    cells = _ones(ancestors, nodes, (len(parents), len(parents))) @ table
    cells.sort_indices()
    starts = np.arange(len(parents)) * table.shape[1]

    def places(matrix: Sparse, row_starts: Integers) -> Integers:
        flat: Integers = np.repeat(row_starts, np.diff(matrix.indptr)) + matrix.indices
        return flat

    flat, mass = places(cells, starts), np.zeros(cells.nnz, np.float32)
    mass[np.searchsorted(flat, places(table, starts))] = table.data
    above = np.searchsorted(flat, places(cells, starts[parents])).astype(np.int32)
    return cells.indptr.astype(np.int64), cells.indices, above, mass


def _ones(rows: NDArray[Any], columns: Integers, shape: tuple[int, int]) -> Sparse:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _thin_rows(rows: NDArray[np.floating], random: np.random.Generator) -> tuple[Floats, Indices, Indices]:
    """The masses that are left, their tokens, and how many each row has."""
    parts = []
    for block in np.array_split(rows, min(len(rows), 1 + rows.size // (1 << 18))):
        mass = np.exp(block, dtype=np.float32, order="C")
        _thin(mass.reshape(-1), THRESHOLD, random.random())
        row, token = np.nonzero(mass)
        parts.append((mass[row, token], token.astype(np.int32), np.bincount(row, minlength=len(block))))
    mass, tokens, counts = map(np.concatenate, zip(*parts, strict=True))
    return mass, tokens, counts


def _shrink(table: Sparse, most: int, random: np.random.Generator) -> None:
    threshold = THRESHOLD
    while np.minimum(table.data / threshold, 1).sum(dtype=np.float64) > most:
        threshold *= 1.5
    _thin(table.data, threshold, random.random())
    table.eliminate_zeros()


@numba.njit(cache=True, nogil=True)
def _thin(mass: Floats, threshold: float, phase: float) -> None:
    """Systematic sampling: small masses add up, and the one that takes the sum past the threshold gets it."""
    carried = phase * threshold
    for place in range(len(mass)):
        if mass[place] < threshold:
            carried += mass[place]
            mass[place] = 0
            if carried >= threshold:
                carried -= threshold
                mass[place] = threshold

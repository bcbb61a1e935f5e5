"""Every method and rival as a whole model: what it holds, fetches and takes for a token, and its loss."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from harness import Curve, Table, artifact
from harness.reference.lm.tokens import NIBBLES, CharTokenizer
from harness.reference.lm.transformer import Transformer
from harness.reference.rivals.kneser_ney import kneser_ney, unigram
from harness.reference.rivals.ngram import NGramModel
from harness.reference.rivals.packed import unpack
from harness.reference.substrate.compact import Hashed
from harness.reference.substrate.compression import PARTS, Part
from harness.reference.substrate.ngram_traffic import ngram_bytes
from harness.reference.substrate.processor import last_level_cache
from harness.reference.substrate.state import StateModel, Stepper
from harness.reference.substrate.traffic import bytes_per_token
from harness.reference.substrate.trie import Trie
from harness.reference.substrate.trie_distill import distill
from harness.reference.substrate.trie_traffic import bytes_touched

from ._compressed import (
    NAMES,
    RIVALS,
    ZECKENDORF,
    Method,
    better_zeckendorf,
    loss_on_test,
    teacher_loss,
    tuned,
)
from ._data import text
from ._llama import LLAMA, decoding_traffic
from ._small_models import teacher_sized_state
from ._teacher import first_seed, teacher, teacher_bytes, teacher_tokens
from ._training import BYTES
from ._trie import SMALL, kneser_ney_of, small_trie, token_trie

_LOOKUPS = 300  # tokens over which a lookup's bytes and time are averaged
_STEPS = 8  # the same for a network's time
_FAMILIES = {
    **dict.fromkeys(("trie", "trie with token keys"), "trie, with either keys"),
    **dict.fromkeys(("unigram", "Kneser-Ney"), "unigram and Kneser-Ney"),
}


class Row(NamedTuple):
    method: str
    held: int
    fetched: float
    seconds: float
    loss: float


@artifact
def word_trie_traffic() -> tuple[int, NDArray[np.int64]]:
    """The size of a trie over words, and the bytes that each of 2,000 unseen words makes it read.

    Words and marks get numbers spread at random over the vocabulary. The budget is a tenth of Llama's head.
    """
    corpus = text()
    seen, unseen = (re.findall(r"\w+|\S", part) for part in (corpus.train + corpus.dev, corpus.test))
    alphabet = "\n" + "".join(map(chr, range(0x100, 0x100 + LLAMA.vocabulary - NIBBLES - 1)))
    numbers = np.random.default_rng(0).permutation(len(alphabet))
    places = {word: place % len(numbers) for place, word in enumerate(dict.fromkeys(seen + unseen))}
    train, test = (numbers[[places[word] for word in words]] for words in (seen, unseen))
    contexts = train[-100_000:]
    budget = 2 * LLAMA.vocabulary * LLAMA.width // 10
    model = kneser_ney(train, LLAMA.vocabulary, order=3)
    trie = Trie.from_bytes(distill(model, CharTokenizer(alphabet), contexts, budget))
    return trie.nbytes, bytes_touched(trie, test[:2001])


@artifact
def _rows() -> list[Row]:
    seed = first_seed()
    rows = [
        _transformer("teacher", teacher(seed).model, teacher_loss(seed)),
        _state(teacher_sized_state(seed).model),
        _trie("trie", small_trie(seed)),
        _trie("trie with token keys", token_trie(seed)),
        _ngram("Kneser-Ney", unpack(kneser_ney_of(teacher_bytes() // SMALL)[1])),
        _ngram("unigram", unigram(teacher_tokens(), BYTES.vocab_size)),
    ]
    arms: list[tuple[Part, Method, int]] = [
        *((part, better_zeckendorf(part, 10), 10) for part in PARTS if part != "model"),
        *(("model", method, 10) for method in (*ZECKENDORF, *RIVALS, Hashed)),
        ("model", better_zeckendorf("model", 700), 700),
    ]
    for part, method, ratio in arms:
        result = tuned(seed, part, method, ratio)
        name = f"{part.replace('_', '-')} {ratio}×, {NAMES[method]}"
        rows.append(_transformer(name, result.model, result.loss))
    return rows


def every_method() -> Table:
    """Each gives a whole distribution from Python, at batch 1 on one thread, with its context full."""
    cache = last_level_cache()
    columns = ["method", "bytes held", "bytes per token", "µs per token", "test loss", "fits in the cache"]
    rows = [
        [row.method, row.held, round(row.fetched), 1e6 * row.seconds, row.loss, cache and row.held <= cache]
        for row in _rows()
    ]
    return Table(columns, rows)


def loss_against_bytes() -> Curve:
    """A line for each family of methods, as a chart cannot tell sixteen series apart."""
    series: dict[str, list[tuple[float, float]]] = {}
    for row in sorted(_rows(), key=lambda row: row.fetched):
        family = _FAMILIES.get(row.method, row.method.rpartition(", ")[2])
        series.setdefault(family, []).append((round(row.fetched), row.loss))
    return Curve("bytes fetched per token", "test loss, nats per byte", series)


def _transformer(name: str, model: Transformer, loss: float) -> Row:
    traffic, cache = decoding_traffic(model, model.context), model.new_cache()
    tokens = torch.zeros(1, model.context - _STEPS - 1, dtype=torch.long)
    with torch.no_grad():
        model(tokens, cache)
        seconds = _seconds(lambda _: model(tokens[:, :1], cache), _STEPS)
    return Row(name, traffic.resident, traffic.fetched, seconds, loss)


def _state(model: Transformer) -> Row:
    assert isinstance(model, StateModel)
    stepper = Stepper(model, BYTES.start)
    traffic = bytes_per_token(stepper, BYTES.start)
    return Row(
        "context state", traffic.resident, traffic.fetched, _seconds(stepper, _STEPS), loss_on_test(model)
    )


def _trie(name: str, trie: Trie) -> Row:
    sample = BYTES.encode(text().test)[:_LOOKUPS]
    seconds = _seconds(lambda at: trie.predict(sample[: at + 1]), len(sample))
    return Row(name, trie.nbytes, bytes_touched(trie, sample, whole=True).mean(), seconds, loss_on_test(trie))


def _ngram(name: str, model: NGramModel) -> Row:
    sample = BYTES.encode(text().test)[:_LOOKUPS]
    touched, held = ngram_bytes(model, sample)
    seconds = _seconds(lambda at: model.predict(sample[: at + 1], 1), len(sample))
    return Row(name, held, touched.mean(), seconds, loss_on_test(model))


def _seconds(step: Callable[[int], object], calls: int) -> float:
    """Processor time, which other claims running beside this one do not lengthen much."""
    step(0)
    started = time.process_time()
    for call in range(calls):
        step(call)
    return (time.process_time() - started) / calls

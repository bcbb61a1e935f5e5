"""The tries that each teacher is distilled into, and their rivals."""

import math
from functools import partial

from harness import Curve, Table, artifact, settings
from harness.reference.lm.scorer import Model
from harness.reference.rivals.kneser_ney import pruned_kneser_ney, unigram
from harness.reference.rivals.packed import unpack
from harness.reference.substrate.trie import Trie
from harness.reference.substrate.trie_distill import distill, distill_rows
from harness.reference.substrate.trie_gather import teacher_rows

from ._data import text
from ._teacher import teacher, teacher_bytes, teacher_tokens
from ._training import BYTES, held_out_loss

SMALL = 10  # times smaller than the teacher
SIZES = (100, SMALL, 1)
ORDERS = range(3, 11)


@artifact
def _distilled(seed: int) -> tuple[dict[int, Trie], Trie]:
    """Zeckendorf tries by size, and one with token keys, all from one reading of the text by the teacher."""
    tokens = teacher_tokens()
    build = partial(distill_rows, list(teacher_rows(teacher(seed).model, BYTES, tokens)), BYTES, tokens)
    sizes = SIZES if settings().profile == "full" else [SMALL]
    tries = {size: Trie.from_bytes(build(teacher_bytes() // size)) for size in sizes}
    return tries, Trie.from_bytes(build(teacher_bytes() // SMALL, keys="tokens"))


def small_trie(seed: int) -> Trie:
    """The trie at a tenth of its teacher's bytes."""
    return _distilled(seed)[0][SMALL]


def largest_trie(seed: int) -> Trie:
    """The trie that may take as many bytes as its teacher. Only the full profile has it."""
    return _distilled(seed)[0][1]


def token_trie(seed: int) -> Trie:
    return _distilled(seed)[1]


def loss(model: Model) -> float:
    return held_out_loss(model, "test")


def teacher_loss(seed: int) -> float:
    return teacher(seed).loss("test")


@artifact
def kneser_ney_of(size: int) -> tuple[int, bytes]:
    """The order that does best on the development text, and the pruned model of that order."""
    prune = partial(pruned_kneser_ney, vocab_size=BYTES.vocab_size, max_bytes=size)
    training, losses = BYTES.encode(text().train), {}
    for order in ORDERS:
        losses[order] = held_out_loss(unpack(prune(training, order=order)), "dev")
        if losses[order] > min(losses.values()):
            break
    best = min(losses, key=losses.__getitem__)
    return best, prune(teacher_tokens(), order=best)


def ngram_loss(size: int = SMALL) -> float:
    return loss(unpack(kneser_ney_of(teacher_bytes() // size)[1]))


@artifact
def _built_on_the_test(seed: int) -> Trie:
    tokens = BYTES.encode(text().test)
    return Trie.from_bytes(distill(teacher(seed).model, BYTES, tokens, teacher_bytes() // SMALL))


def models(seed: int) -> Table:
    order, ngram = kneser_ney_of(teacher_bytes() // SMALL)
    tries = {
        "trie": small_trie(seed),
        "trie with token keys": token_trie(seed),
        "trie built on the test text": _built_on_the_test(seed),
    }
    rows: list[tuple[str, int | None, float]] = [
        ("teacher", teacher_bytes(), teacher_loss(seed)),
        *((name, trie.nbytes, loss(trie)) for name, trie in tries.items()),
        (f"pruned Kneser-Ney, order {order}", len(ngram), ngram_loss()),
        ("unigram", None, loss(unigram(teacher_tokens(), BYTES.vocab_size))),
    ]
    return Table(
        ["model", "bytes", "test loss, nats per byte", "perplexity", "over the teacher, nats"],
        [[name, size, nats, math.exp(nats), nats - rows[0][2]] for name, size, nats in rows],
    )


def loss_against_size(seed: int) -> Curve:
    ngrams = [(len(kneser_ney_of(teacher_bytes() // size)[1]), ngram_loss(size)) for size in SIZES]
    series = {
        "trie": [(trie.nbytes, loss(trie)) for trie in _distilled(seed)[0].values()],
        "pruned Kneser-Ney": ngrams,
        "teacher": [(teacher_bytes(), teacher_loss(seed))],
    }
    return Curve("bytes stored", "test loss, nats per byte", series)

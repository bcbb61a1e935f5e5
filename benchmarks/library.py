"""The manual's library calls, as a Markdown table: milliseconds for the first call, then warm at two sizes.

No kernel is compiled beforehand, so a first call pays for those that no earlier row has used.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from commands import source_text

from harness.runner.timing import time_calls

SCALES = 1, 100
Cases = Iterator[tuple[str, str, Callable[[], object]]]


def number_formats(scale: int) -> Cases:
    import numpy as np

    from harness.reference.formats import GF16, MXFP8, matvec

    x = np.random.default_rng(0).laplace(size=(37 * scale, 1001)).astype(np.float32)
    for name, number_format in ("GF16", GF16), ("MXFP8", MXFP8):
        yield f"{name}.round", "37,037 values", lambda f=number_format: f.round(x)
        yield f"{name}.encode", "37,037 values", lambda f=number_format: f.encode(x)
        codes = number_format.encode(x)
        yield f"{name}.decode", "37,037 values", lambda f=number_format, codes=codes: f.decode(codes)
        yield f"{name}.damage", "37,037 values", lambda f=number_format: f.damage(x)
    matrix = GF16.encode(x)
    yield "matvec", "37,037 values", lambda: matvec(matrix, x[0])


def primitives(scale: int) -> Cases:
    import numpy as np

    from harness.reference.golden.attractors import nearest_attractor
    from harness.reference.golden.search import fibonacci_search
    from harness.reference.golden.zeckendorf import decompose, from_digits, to_digits

    numbers = np.arange(5000 * scale)
    digits = to_digits(numbers)
    yield "to_digits", "5,000 numbers", lambda: to_digits(numbers)
    yield "from_digits", "5,000 numbers", lambda: from_digits(digits)
    yield "nearest_attractor", "5,000 numbers", lambda: nearest_attractor(numbers / 3)
    yield "fibonacci_search", "5,000 numbers", lambda: fibonacci_search(range(len(numbers)), 4321)
    yield "decompose", "10 digits", lambda: decompose(10 ** (10 * scale) - 1)


def counting_models(scale: int) -> Cases:
    from harness.reference.igla.sampling import Sampling
    from harness.reference.lm.scorer import score
    from harness.reference.lm.tokens import ByteTokenizer
    from harness.reference.rivals.arpa import write_arpa
    from harness.reference.rivals.kneser_ney import kneser_ney, pruned_kneser_ney, unigram
    from harness.reference.rivals.packed import unpack
    from harness.reference.substrate.trie import Trie
    from harness.reference.substrate.trie_distill import distill
    from harness.reference.substrate.trie_traffic import bytes_touched

    text, code, size = source_text(2000 * scale), ByteTokenizer(), "2,000 bytes"
    tokens, budget = code.encode(text), 4000 + 500 * scale
    yield "unigram", size, lambda: unigram(tokens, 256)
    yield "kneser_ney", size, lambda: kneser_ney(tokens, 256, order=5)
    yield "pruned_kneser_ney", size, lambda: pruned_kneser_ney(tokens, 256, order=5, max_bytes=budget)
    model, pruned = kneser_ney(tokens, 256, order=5), pruned_kneser_ney(tokens, 256, 5, budget)
    yield "unpack", size, lambda: unpack(pruned)
    yield "write_arpa", size, lambda: write_arpa(model, code, Path(os.environ["NUMBA_CACHE_DIR"], "model"))
    yield "score, of Kneser-Ney", size, lambda: score(model, code, text)
    yield "distill", size, lambda: distill(model, code, tokens, budget)
    content = distill(model, code, tokens, budget)
    yield "Trie.from_bytes", size, lambda: Trie.from_bytes(content)
    trie = Trie.from_bytes(content)
    yield "trie.log_probs", size, lambda: trie.log_probs(tokens)
    yield "trie.predict", size, lambda: trie.predict(tokens)
    yield "trie.candidates", size, lambda: trie.candidates(tokens)
    yield "bytes_touched", size, lambda: bytes_touched(trie, tokens)
    yield "trie.generate", "20 tokens", lambda: list(trie.generate(tokens[:9], 20 * scale, Sampling()))


def networks(scale: int) -> Cases:
    from dataclasses import replace

    import torch

    from harness.reference.igla.decoder import Decoder
    from harness.reference.igla.jepa import Jepa
    from harness.reference.igla.packed import Packed
    from harness.reference.igla.sampling import Sampling, generate
    from harness.reference.lm.architecture import Architecture
    from harness.reference.lm.scorer import score
    from harness.reference.lm.tokens import ByteTokenizer
    from harness.reference.lm.training import Recipe, train
    from harness.reference.lm.transformer import Transformer
    from harness.reference.substrate.compression import compress
    from harness.reference.substrate.generated import DigitNetwork
    from harness.reference.substrate.registers import Code
    from harness.reference.substrate.state import StateModel, Stepper
    from harness.reference.substrate.traffic import bytes_per_token

    shape, code = Architecture(context=50, width=60, heads=3, feed_forward=170, layers=2), ByteTokenizer()
    text, size = source_text(20_000), "50 tokens"
    tokens, recipe = code.encode(text), Recipe(1, batch=scale)
    dense, state = Transformer(shape), StateModel(shape, 300, Code.zeckendorf(4))
    models = {"dense": dense, "the state": state, "JEPA-T": Jepa(shape)}
    models["sparse"] = sparse = Transformer(replace(shape, distances=(1, 2, 4, 7)))
    for name, model in models.items():
        yield f"train, one step of {name}", size, lambda model=model: train(model, tokens, recipe)
    yield "score, of a transformer", size, lambda: score(dense, code, text[: 50 * scale])
    stepper = Stepper(state, code.start)
    yield "Stepper", "5 tokens", lambda: [stepper(token) for token in tokens[: 5 * scale].tolist()]
    decoder = Decoder(Packed.of(sparse, code))
    yield "generate", size, lambda: list(generate(decoder, tokens[:9], 50 * scale, Sampling()))
    wide = Transformer(replace(shape, vocabulary=256 * scale))
    yield "Packed.of", "256 words", lambda: Packed.of(wide, code).to_bytes()
    yield "bytes_per_token", "256 words", lambda: bytes_per_token(wide, torch.tensor([[7]]))
    yield "compress, the head", "256 words", lambda: compress(wide, "head", DigitNetwork, 30)


def boards(scale: int) -> Cases:
    from harness.reference.board.codes import Codes
    from harness.reference.board.learner import Board, chat_board

    lines = [line for line in source_text(200_000).splitlines() if len(line.split()) > 3][: 5 * scale]

    def taught(board: Board) -> Board:
        for index, line in enumerate(lines):
            board.teach(line, str(index % 50))
        return board

    for name, blank in ("the chat's", chat_board), ("as proposed", lambda: Board(Codes())):
        yield f"board.teach, {name}", "5 prompts", lambda blank=blank: taught(blank())
        board = taught(blank())
        yield f"board.reply, {name}", "5 prompts", lambda board=board: [board.reply(line) for line in lines]


def warm(call: Callable[[], object]) -> float:
    times = [time_calls(call)]
    while sum(times) < 0.3:
        times.append(time_calls(call))
    return sorted(times)[len(times) // 2]


def main() -> None:
    print(f"| Call | Input | First | Warm | Warm, {SCALES[1]} times the input |\n|---|---|---|---|---|")
    for cases in number_formats, primitives, counting_models, networks, boards:
        rows = [(name, size, time_calls(call), warm(call)) for name, size, call in cases(SCALES[0])]
        for (name, size, *small), (*_, call) in zip(rows, cases(SCALES[1]), strict=True):
            call()  # a large input may compile a threaded kernel
            cells = [f"{1e3 * t:,.0f}" if t > 0.1 else f"{1e3 * t:.3g}" for t in (*small, warm(call))]
            print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        main()

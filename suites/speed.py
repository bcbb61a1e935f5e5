"""This project's own promises of speed. Each is a ratio to a peer, measured side by side."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import Table, at_least, benchmark, claim, evidence, race, require, skip
from harness.reference import formats
from harness.reference.formats import GF16, MXFP4

SOURCE = "Claim Harness"
IN_CACHE, MILLION, IN_MEMORY = 2**16, 2**20, 2**24
HEAD = 32_000, 4_096

promise = partial(claim, unit="×", source=SOURCE, timed=True, full_only=True)


def _peer(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        skip(f"needs {name}, which `make develop` installs in a clone of Claim Harness")


def _weights(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def _require_nearest(side: str, rounded: Any, values: NDArray[np.float32], mantissa_bits: int) -> None:
    """Check by plain arithmetic that a side kept this many mantissa bits, with ties to even."""
    fraction, exponent = np.frexp(values)
    expected = np.ldexp(np.rint(np.ldexp(fraction, mantissa_bits + 1)), exponent - mantissa_bits - 1)
    require(np.array_equal(np.asarray(rounded, np.float32), expected), f"{side} did not round to nearest")


def _lowest_speedup(races: dict[str, dict[str, float]]) -> float:
    """Our lowest speed-up over the fastest peer in any race, with every time as evidence."""
    rows = [
        [case, side, seconds * 1e6, seconds / times["ours"]]
        for case, times in races.items()
        for side, seconds in times.items()
    ]
    evidence("times", Table(["case", "side", "microseconds", "over ours"], rows))
    return min(times[side] / times["ours"] for times in races.values() for side in times if side != "ours")


@promise(at_least(2))
def encode() -> float:
    """GF16 encoding is at least twice as fast as ml_dtypes' cast to bfloat16.

    The lower speed-up of 65,536 and 16.7 million float32 values. Both sides allocate their result.
    ml_dtypes has one thread; ours uses every core on the larger array.
    """
    bfloat16 = _peer("ml_dtypes").bfloat16
    races = {}
    for count in (IN_CACHE, IN_MEMORY):
        values = _weights(count)
        _require_nearest("GF16", GF16.decode(GF16.encode(values)), values, 9)
        _require_nearest("ml_dtypes", values.astype(bfloat16), values, 7)
        races[f"{count:,} values"] = race(
            ours=partial(GF16.encode, values), ml_dtypes=partial(values.astype, bfloat16)
        )
    return _lowest_speedup(races)


@promise(at_least(0.8))
def encode_at_memory_limit() -> float:
    """GF16 encoding into an existing array keeps at least 0.8 of the speed of torch's own copy to bfloat16.

    16.7 million float32 values, on every core. Both sides read and write the very same memory.
    """
    import torch

    values = _weights(IN_MEMORY)
    codes = np.zeros(IN_MEMORY, np.uint16)
    halves = torch.from_numpy(codes).view(torch.bfloat16)
    ours, native = partial(GF16.encode, values, out=codes), partial(halves.copy_, torch.from_numpy(values))
    _require_nearest("GF16", GF16.decode(ours()), values, 9)
    _require_nearest("torch", native().float(), values, 7)
    times = race(ours=ours, torch=native)
    evidence("GB per second, read and written", (values.nbytes + codes.nbytes) / times["ours"] / 1e9)
    return _lowest_speedup({f"{IN_MEMORY:,} values": times})


@promise(at_least(100))
def round() -> float:
    """Rounding to GF16 is at least 100 times as fast as the faster of gfloat and pychop.

    The lower speed-up of 65,536 and a million float32 values. Each peer runs on NumPy and on torch, which
    gives it every core, and the fastest of the four counts. pychop takes the array as one chunk, since its
    default of 800 values is many times slower.
    """
    import torch

    gfloat, pychop = _peer("gfloat"), _peer("pychop")
    layout = {"is_signed": True, "has_nz": True, "has_subnormals": True, "is_twos_complement": False}
    info = gfloat.FormatInfo(
        "gf16", 16, 10, bias=31, domain=gfloat.Domain.Extended, num_high_nans=511, **layout
    )
    races = {}
    for count in (IN_CACHE, MILLION):
        values = _weights(count)
        sides: dict[str, Callable[[], object]] = {"ours": partial(GF16.round, values)}
        for library, array in {"NumPy": values, "torch": torch.from_numpy(values)}.items():
            sides[f"gfloat on {library}"] = partial(gfloat.round_ndarray, info, array)
            sides[f"pychop on {library}"] = partial(pychop.Chop(6, 9, chunk_size=count), array)
        for name, side in sides.items():
            _require_nearest(name, side(), values, 9)
        races[f"{count:,} values"] = race(**sides)
    return _lowest_speedup(races)


@promise(at_least(1.5))
def matvec() -> float:
    """A matrix-vector product over GF16 codes is at least 1.5 times as fast as the fastest float32 one.

    A language model's head of 32,000 × 4,096, far larger than the cache. The peers are NumPy's BLAS and
    torch's, on every core, with the same weights as float32, stored by rows and by columns.
    """
    import torch

    codes, vector = GF16.encode(_weights(*HEAD)), _weights(HEAD[1])
    weights = GF16.decode(codes)
    expected = np.einsum("ij,j->i", weights, vector, dtype=np.float64)
    sides: dict[str, Callable[[], Any]] = {"ours": partial(formats.matvec, codes, vector)}
    for order, matrix in {"rows": weights, "columns": np.asfortranarray(weights)}.items():
        sides[f"NumPy by {order}"] = partial(np.matmul, matrix, vector)
        sides[f"torch by {order}"] = partial(torch.mv, torch.from_numpy(matrix), torch.from_numpy(vector))
    for name, side in sides.items():
        error = np.abs(np.asarray(side()) - expected).max()
        require(error < 1e-5 * np.abs(expected).max(), f"{name} is off by {error:.3g}")
    times = race(**sides)
    evidence("GB of codes per second", codes.nbytes / times["ours"] / 1e9)
    return _lowest_speedup({"{:,} × {:,}".format(*HEAD): times})


@benchmark
def encode_small() -> Callable[[], object]:
    """Encoding 256 values, which is nearly all the cost of a call."""
    return partial(GF16.encode, _weights(256))


@benchmark
def encode_million() -> Callable[[], object]:
    """Encoding a million values to GF16."""
    return partial(GF16.encode, _weights(MILLION))


@benchmark
def decode_million() -> Callable[[], object]:
    """Decoding a million GF16 codes."""
    return partial(GF16.decode, GF16.encode(_weights(MILLION)))


@benchmark
def round_mxfp4_million() -> Callable[[], object]:
    """Rounding a million values to MXFP4, finding each block's scale."""
    return partial(MXFP4.round, _weights(MILLION))


@benchmark
def matvec_small_head() -> Callable[[], object]:
    """A product with 50,257 × 144 GF16 codes, the shape of IGLA's head."""
    return partial(formats.matvec, GF16.encode(_weights(50_257, 144)), _weights(144))


@promise(at_least(8))
def attention() -> float:
    """Fibonacci attention is at least 8 times as fast as torch's fused causal attention at context 512.

    Forward and backward over 4,096 tokens, with IGLA's 8 heads of width 18, on every core. Our values and
    gradients must first equal those of torch's attention under the same mask.
    """
    from ._model_speed import attention_speedup

    return attention_speedup(512)


@promise(at_least(30))
def attention_long() -> float:
    """Fibonacci attention is at least 30 times as fast as torch's fused causal attention at context 4,096.

    As at context 512, with the 4,096 tokens in one sequence.
    """
    from ._model_speed import attention_speedup

    return attention_speedup(4096)


@promise(at_least(2))
def igla_training() -> float:
    """IGLA trains at least twice as fast as transformers' GPT-2 of the same shape.

    Whole AdamW steps of 4,096 tokens at vocabulary 50,257, in float32 on every core. The peer has fused
    attention, GELU and optimiser, and no dropout. Both losses must fall.

    This compares two programs, not two designs. The head is most of the work, and ours takes its loss in
    chunks and, with AVX-512, multiplies through oneDNN. Both would speed up GPT-2 as well.
    """
    from ._model_speed import training_speedup

    return training_speedup()


@promise(at_least(7))
def igla_decoding() -> float:
    """IGLA generates at least 7 times as fast as transformers' GPT-2 of the same shape.

    A prompt of 16 tokens and 128 greedy ones, at batch 1. Ours reads GF16 codes, and its logits must first
    match the full forward pass. The peer is `generate` in float32, with its key-value cache. Both have
    untrained weights, which take as long as trained ones.
    """
    from ._model_speed import decoding_speedup

    return decoding_speedup()


@promise(at_least(2))
def trie_scoring() -> float:
    """The trie scores at least twice as many tokens a second as KenLM's character 5-gram.

    The test text in one call, on one thread each. The trie is the one at a tenth of its teacher's size, and
    starts from the string. KenLM has its default probing tables and its fastest call, and gets the tokens
    already spelt as words. Neither side's index is built on the clock. Both totals must first match the
    scorer's. The evidence has short texts too, on which the trie has no lead. Its index takes 8 bytes a node
    and up to 256 KB more, about as much again as its file.
    """
    from ._trie_speed import scoring_speedup

    return scoring_speedup(_peer("kenlm"))

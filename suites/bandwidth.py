"""The proposal's sums about memory traffic, and the bytes that each of its methods fetches for a token.

Bytes are counted by cache line, from what an implementation touches. GB and MB are powers of ten. A timed
sample starts a new process, so torch is imported only by the claims that need it.
"""

from functools import partial

import numpy as np

from harness import Table, about, at_least, at_most, claim, evidence, exactly, race, require, settings
from harness.reference.formats import FP16, INT4, matvec
from harness.reference.substrate.streaming import partial_product, read_all

from ._memory import normal, repeated, require_product

PREMISE, GOAL = "Zeckendorf inference, premise", "Zeckendorf inference, 35B in 8 GB"
STATE, TRIE, WEIGHTS = (f"Zeckendorf inference, piece {number}" for number in (1, 2, 3))

GB, MB = 10**9, 10**6
PARAMETERS = 35 * 10**9
FP16_BYTES = FP16.nbytes([PARAMETERS])


@claim(exactly(70), unit="GB", source=PREMISE)
def fp16_35b() -> float:
    """35 billion parameters take 70 GB in float16."""
    return FP16_BYTES / GB


@claim(about(1.4), unit="tokens/s", source=PREMISE)
def token_rate_cap() -> float:
    """At 100 GB a second, fetching them for every token caps decoding at about 1.4 tokens a second.

    That is for one sequence and a dense model. A batch shares each fetch.
    """
    return 100 * GB / FP16_BYTES


@claim(about(1), unit="GB", source=STATE)
def kv_cache() -> float:
    """Llama-7B fetches about 1 GB of keys and values for a token, 2,000 tokens in.

    Counted over one step of the transformer at Llama-7B's shape, in float16.
    """
    from ._llama import dense_traffic

    traffic = dense_traffic()
    evidence("GB of weights in the same step", sum(traffic.weights.values()) / GB)
    evidence("share of the step's bytes, %", 100 * traffic.state / traffic.fetched)
    return traffic.state / GB


@claim(about(260), unit="MB", source=TRIE)
def lm_head() -> float:
    """Llama-7B fetches about 260 MB of its head for every token.

    Counted over the same step.
    """
    from ._llama import dense_traffic

    traffic = dense_traffic()
    evidence("share of the step's bytes, %", 100 * traffic.weights["head.weight"] / traffic.fetched)
    return traffic.weights["head.weight"] / MB


@claim(about(4.4), unit="×", source=GOAL)
def compression_to_8gb() -> float:
    """Fitting 35 billion parameters in 8 GB is about 4.4 times smaller than float16.

    The proposal divides parameters by bytes, which leaves out the two bytes of each parameter.
    """
    evidence("parameters per byte", PARAMETERS / (8 * GB))
    return FP16_BYTES / (8 * GB)


@claim(at_most(8), unit="GB", source=GOAL)
def four_bit_fits_8gb() -> float:
    """At four bits each, 35 billion parameters fit in 8 GB.

    The codes alone, without the scales that any four-bit format needs.
    """
    evidence(f"GB as {INT4.name}, with its scales", INT4.nbytes([PARAMETERS]) / GB)
    evidence("bits for each parameter in 8 GB", 8 * 8 * GB / PARAMETERS)
    return PARAMETERS * INT4.bits / 8 / GB


@claim(exactly(700), unit="×", source=GOAL)
def compression_to_100mb() -> float:
    """Fitting them in 100 MB is 700 times smaller than float16."""
    evidence("bits for each parameter", 8 * 100 * MB / PARAMETERS)
    return FP16_BYTES / (100 * MB)


@claim(at_least(0.7), unit="of read bandwidth", source=PREMISE, timed=True, tolerance=0.1)
def decoding_is_memory_bound() -> float:
    """A matrix-vector product far beyond the cache runs at the speed of memory.

    Bytes per second of a product, over those of a kernel that only reads. The faster of our float16 product
    and NumPy's float32 one counts, since on older processors ours is held up by widening its weights. Each
    matrix is at least eight times the last-level cache, and all use every core.
    """
    block, (vector,) = FP16.encode(normal()), normal(1)
    values = FP16.decode(block)
    codes, weights = repeated(block), repeated(values)
    half, single = partial(matvec, codes, vector, FP16), partial(np.matmul, weights, vector)
    for product in (half, single):
        require_product(product(), values, vector)
    times = race(float16=half, float32=single, read=partial(read_all, codes))
    sizes = {"float16": codes.nbytes, "float32": weights.nbytes, "read": codes.nbytes}
    speeds = {name: sizes[name] / seconds / GB for name, seconds in times.items()}
    rows = [[name, sizes[name] / MB, speed] for name, speed in speeds.items()]
    evidence("speeds", Table(["kernel", "MB in the matrix", "GB per second"], rows))
    if settings().profile == "full":
        from ._predicted import predicted_times

        evidence("counted bytes over bandwidth", lambda: predicted_times(codes))
    return max(speeds["float16"], speeds["float32"]) / speeds["read"]


@claim(at_most(1.2), unit="×", source=PREMISE, timed=True, tolerance=0.1)
def flops_are_the_wrong_axis() -> float:
    """Five times less arithmetic over the same bytes makes that product no faster.

    One float32 kernel multiplies every column, or a fifth of them while it still reads the rest. The
    evidence has a plain read too, which bounds what any cut in arithmetic could gain.
    """
    block, (vector,) = normal(), normal(1)
    matrix, fifth = repeated(block), vector[: len(vector) // 5]
    whole, less = partial(partial_product, matrix, vector), partial(partial_product, matrix, fifth)
    require_product(whole()[0], block, vector)
    require_product(less()[0], block[:, : len(fifth)], fifth)
    unused = np.bitwise_xor.reduce(block[:, len(fifth) :].view(np.uint32), axis=1)
    require((less()[1].reshape(-1, len(block)) == unused).all(), "the kernel did not read every byte")
    times = race(whole=whole, fifth=less, none=partial(read_all, matrix))
    evidence(
        "speeds",
        Table(["arithmetic", "GB per second"], [[k, matrix.nbytes / s / GB] for k, s in times.items()]),
    )
    return times["whole"] / times["fifth"]


@claim(at_most(1_100), unit="bytes", source=TRIE, full_only=True)
def trie_bytes_per_token() -> float:
    """A lookup in the trie fetches about 1 KB, at a vocabulary of 32,000.

    The mean over unseen text of the distinct cache lines that the descent, the leaf's candidates and the
    back-off read, with none left from the token before. The trie is distilled from a trigram model, over
    100,000 words. Fewer words make a shallower trie that reads less, so the quick profile would flatter it.
    The table sets every method's whole cost beside its loss, on the byte-level teacher.

    The proposal's lookup has no back-off. The count moves with the sample, the amount of text and the 64
    candidates that a node may list, so a value within a few percent of the target settles little.
    """
    from ._methods import every_method, loss_against_bytes, word_trie_traffic

    size, touched = word_trie_traffic()
    quantiles = [[share, np.percentile(touched, share)] for share in (50, 90, 99, 100)]
    evidence("bytes in the trie", size)
    evidence("spread", Table(["percentile", "bytes"], quantiles))
    evidence("every method", every_method)
    evidence("loss against bytes per token", loss_against_bytes)
    return float(touched.mean())


@claim(at_most(11_000), unit="bytes", source=STATE)
def state_bytes_per_token() -> float:
    """With a context state in place of keys and values, 32 layers fetch about 10 KB of context for a token.

    Counted over one step of a 32-layer model with 700 bits in each layer. As with the key-value cache, the
    weights that write and read the state are left out. The state's size is a choice, so this shows only that
    the step reads no other context, and not that 700 bits a layer would serve Llama-7B.
    """
    from ._llama import dense_traffic, state_traffic

    (traffic, weights), dense = state_traffic(), dense_traffic()
    others = sum(size for name, size in dense.weights.items() if ".attention." not in name)
    evidence("MB of weights that write and read it, at Llama-7B's width", weights / MB)
    evidence("GB of Llama-7B's other weights, which it still fetches", others / GB)
    return traffic.state


@claim(at_most(1_100_000), unit="bytes", source=WEIGHTS)
def generator_bytes_per_token() -> float:
    """With generated weights, Llama-7B fetches about 1 MB of its matrices for a token.

    Counted over one product with each of its matrices, each from a seed of 32 units, as in
    compression.generator_learns. A seed's size is a choice: this shows that the path fetches nothing else,
    and says nothing of what so small a seed can learn.
    """
    from ._llama import dense_traffic, generated_traffic

    (traffic, seconds), dense = generated_traffic(), dense_traffic()
    require(
        traffic.scratch < min(size for n, size in dense.weights.items() if "out" in n), "a matrix was built"
    )
    evidence("processor seconds to generate them, per token", seconds)
    evidence("seconds to fetch the stored ones at 100 GB/s", sum(dense.weights.values()) / (100 * GB))
    evidence("bytes of the largest temporary", traffic.scratch)
    evidence(
        "bytes of norms, which are not generated", sum(v for n, v in dense.weights.items() if "norm" in n)
    )
    return traffic.fetched

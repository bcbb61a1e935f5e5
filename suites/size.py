"""How large IGLA-GF16 is, weighed on the models themselves.

The model is the leanest reading of the proposal: no biases, RMS norms, rotary positions, a feed-forward block
of two matrices, and tied embeddings. The gated reading, with a third matrix, is attached as evidence.
"""

import itertools

from harness import Table, about, at_most, claim, evidence, exactly, require, settings
from harness.reference.golden import PHI

CAP = 16_000_000  # Parameter Golf's
MB, MIB = 10**6, 2**20


@claim(about(15.8, margin=0.1), unit="MiB", source="IGLA-GF16, architecture")
def raw_mib() -> float:
    """The GF16 weights take 15.8 MB, if MB means MiB.

    The bytes of the codes of every weight. The proposal's total holds only in units of 2²⁰ bytes.
    """
    from ._sizes import model_bytes

    evidence("in MB of 10⁶ bytes", model_bytes() / MB)
    evidence("gated, MiB", model_bytes(gated=True) / MIB)
    return model_bytes() / MIB


@claim(at_most(CAP), unit="bytes", source="IGLA-GF16, acceptance criteria")
def raw_fits_cap() -> float:
    """The GF16 weights fit Parameter Golf's cap of 16,000,000 bytes.

    The codes alone, uncompressed, without the source that the cap also counts.
    """
    from ._sizes import model_bytes

    evidence("gated, bytes", model_bytes(gated=True))
    return model_bytes()


@claim(at_most(CAP), unit="bytes", source="IGLA-GF16, acceptance criteria", tolerance=100_000)
def packed_fits_cap(noise: bool = False) -> float:
    """Compressed without loss, the model and the source that runs it fit 16,000,000 bytes.

    The packed file, plus each source file of this package that a fresh process imports in order to load it
    and generate from it. That process must find every weight equal, bit for bit, to the GF16 rounding of the
    original. The full profile first trains the model for 400 steps, after which it must beat a unigram on
    Tiny Shakespeare by 0.3 nats, and counts GPT-2's tokenizer inside the file. The quick profile packs the
    initial weights with a byte tokenizer. The control packs weights that use all 16 bits.
    """
    from . import _sizes

    saved = _sizes.untrained(noise) if noise or settings().profile == "quick" else _sizes.trained()
    reloaded = _sizes.reload_in_fresh_process(saved.content)
    require(reloaded.weights_sha256 == saved.weights_sha256, "the reloaded weights differ from those saved")
    evidence("file, bytes", len(saved.content))
    evidence("source, bytes", reloaded.source_bytes)
    evidence("file, bits per weight", 8 * len(saved.content) / reloaded.weights)
    return len(saved.content) + reloaded.source_bytes


packed_fits_cap.must_fail(noise=True)


@claim(exactly(7), unit="layers", source="IGLA-GF16, architecture")
def layer_limit() -> float:
    """Seven layers are the most whose raw weights fit 16 MiB.

    Layers are added to the model until its GF16 codes no longer fit.
    """
    from ._sizes import model_bytes

    def most(limit: int, gated: bool = False) -> int:
        return next(n for n in itertools.count() if model_bytes(layers=n + 1, gated=gated) > limit)

    evidence("within 16,000,000 bytes", most(CAP))
    evidence("gated", most(16 * MIB, gated=True))
    return most(16 * MIB)


@claim(about(8), unit="MB", source="IGLA-GF16, module 6")
def jepa_encoder() -> float:
    """JEPA-T's six-layer encoder takes about 8 MB.

    Its GF16 bytes with or without the embedding, whichever is nearer. With the embedding it has about 8
    million weights, so the figure would hold at one byte a weight; GF16 takes two.
    """
    from ._sizes import jepa_bytes

    lean, gated = jepa_bytes(), jepa_bytes(gated=True)
    rows = [
        [name, sizes.encoder / MB, sizes.layers / MB] for name, sizes in (("lean", lean), ("gated", gated))
    ]
    evidence("readings", Table(["feed-forward", "with the embedding, MB", "without, MB"], rows))
    return _nearest(8, lean.encoder / MB, lean.layers / MB)


@claim(about(0.9), unit="MB", source="IGLA-GF16, module 6")
def jepa_predictor() -> float:
    """JEPA-T's three-layer predictor takes about 0.9 MB.

    The GF16 bytes of its blocks and its final norm.
    """
    from ._sizes import jepa_bytes

    evidence("gated, MB", jepa_bytes(gated=True).predictor / MB)
    return jepa_bytes().predictor / MB


@claim(about(PHI), source="IGLA-GF16, module 6")
def jepa_split() -> float:
    """JEPA-T's encoder and predictor are split in the golden ratio.

    Encoder over predictor, in layers or in bytes with or without the embedding, whichever is nearest to φ.
    """
    from ._sizes import jepa_bytes

    sizes = jepa_bytes()
    ratios = {
        "layers": sizes.depth_ratio,
        "bytes, without the embedding": sizes.layers / sizes.predictor,
        "bytes, with the embedding": sizes.encoder / sizes.predictor,
    }
    evidence("readings", Table(["measured in", "ratio"], [list(row) for row in ratios.items()]))
    return _nearest(PHI, *ratios.values())


def _nearest(target: float, *readings: float) -> float:
    return min(readings, key=lambda reading: abs(reading - target))

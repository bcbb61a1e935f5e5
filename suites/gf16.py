"""What the GF16 number format does to a trained network, beside the standard formats.

The network is the proposal's BENCH-004b: 784-128-10 with ReLU, trained on MNIST in float32 and rounded
afterwards. The quick profile trains on 10,000 digits; both profiles test on the whole test set.
"""

import math
from importlib.util import find_spec

import numpy as np

from harness import Table, about, artifact, at_most, claim, evidence, exactly, require, settings, skip
from harness.reference.classifier import Classifier, Quality, assess, train_classifier
from harness.reference.formats import BF16, E2M1, E4M3, E5M2, FP16, GF16, Format

from ._data import digits, text

GPT2_CHARACTERS = 16_000


@artifact
def classifier(seed: int) -> Classifier:
    return train_classifier(digits(), seed)


class Bench:
    """One seed's network on the test set."""

    def __init__(self, seed: int) -> None:
        self.network, self.data = classifier(seed), digits()
        self.reference = self.network.log_probabilities(self.data.test_images)
        self.unrounded = assess(self.reference, self.data.test_labels, self.reference)
        require(self.unrounded.accuracy > 90, "the float32 network did not learn, so rounding cannot harm it")

    def quality(self, network: Classifier, activations: Format | None = None) -> Quality:
        logs = network.log_probabilities(self.data.test_images, activations)
        return assess(logs, self.data.test_labels, self.reference)

    def rounded(self, fmt: Format) -> Quality:
        require(fmt.round(1.0) == 1.0, f"the codec of {fmt.name} is broken: it changes 1.0")
        return self.quality(self.network.rounded(fmt))

    def table(self, *, activations: bool) -> Table:
        base, parameters = self.unrounded, self.network.parameters
        rows = [["float32", base.accuracy, 0, base.loss, 0, 0]]
        for fmt in (GF16, FP16, BF16, E4M3, E5M2, E2M1):
            seen = self.quality(self.network.rounded(fmt), fmt if activations else None)
            zeroed = sum(fmt.damage(values).zeroed for values in parameters) / sum(v.size for v in parameters)
            rows.append(
                [
                    fmt.name,
                    seen.accuracy,
                    seen.accuracy - base.accuracy,
                    seen.loss,
                    seen.divergence,
                    100 * zeroed,
                ]
            )
        return Table(
            ["format", "accuracy, %", "change, points", "loss", "divergence, nats", "weights zeroed, %"], rows
        )


@claim(exactly(9), unit="bits", source="IGLA-GF16, module 2")
def mantissa_bits(fmt: Format = GF16) -> float:
    """GF16 has 9 bits of mantissa.

    Measured through the codec: the base-2 logarithm of the number of distinct values from 1 up to 2.
    """
    stored = np.unique(fmt.decode(fmt.encode(np.linspace(1, 2, 1 << 17, dtype=np.float32))))
    return math.log2(np.count_nonzero(stored < 2))


mantissa_bits.must_fail(fmt=FP16)


@claim(
    about(97.67, margin=0.3),
    unit="%",
    source="IGLA-GF16, proof ④",
    better="higher",
    tolerance=0.2,
    full_only=True,
)
def f32_accuracy(seed: int) -> float:
    """The float32 network classifies 97.67% of MNIST's test digits.

    Adam at 1e-3, batches of 128, 8 epochs.
    """
    return Bench(seed).unrounded.accuracy


@claim(about(0, margin=0.05), unit="points", source="IGLA-GF16, module 7", tolerance=0.05)
def matches_f32(seed: int, fmt: Format = GF16) -> float:
    """Rounding the weights to GF16 leaves test accuracy unchanged.

    Accuracy after rounding weights and biases, minus the same network's accuracy before. Accuracy is a
    blunt measure on so small a network: the divergence from its unrounded answers tells formats apart.
    No format is scaled.
    """
    bench = Bench(seed)
    evidence("weights rounded", lambda: bench.table(activations=False))
    evidence("weights and activations rounded", lambda: bench.table(activations=True))
    return bench.rounded(fmt).accuracy - bench.unrounded.accuracy


matches_f32.must_fail(fmt=E2M1)


@claim(about(9.80, margin=1), unit="%", source="IGLA-GF16, module 7", better="higher", tolerance=0.5)
def bf16_collapses(seed: int) -> float:
    """Rounding the weights to bfloat16 drops accuracy to 9.80%.

    9.80% of the test digits are zeros, so that is the score of a network whose weights have all become
    zero: it always gives the first class, with loss ln 10. A broken encoder would explain the figure.
    """
    bench = Bench(seed)
    blank = Classifier(tuple(np.zeros_like(values) for values in bench.network.parameters))
    networks = {"float32": bench.unrounded, "bf16": bench.rounded(BF16), "all zero": bench.quality(blank)}
    rows = [[name, seen.accuracy, seen.loss] for name, seen in networks.items()]
    evidence("networks", Table(["weights", "accuracy, %", "loss"], rows))
    return networks["bf16"].accuracy


@claim(at_most(1), unit="×", source="IGLA-GF16, module 2", implied=True)
def best_split(seed: int) -> float:
    """No split of 16 bits disturbs the network less than GF16's 6 exponent and 9 mantissa bits.

    Implied by "ideal φ-split". The divergence of the outputs under GF16, over the lowest among all
    splits. It concerns stored weights: training needs range that this does not test.
    """
    bench = Bench(seed)
    splits = {bits: bench.rounded(Format(bits, 15 - bits)) for bits in range(1, 16)}
    rows = [[bits, 15 - bits, seen.accuracy, seen.divergence] for bits, seen in splits.items()]
    evidence(
        "every split", Table(["exponent bits", "mantissa bits", "accuracy, %", "divergence, nats"], rows)
    )
    return splits[GF16.exponent_bits].divergence / min(seen.divergence for seen in splits.values())


@claim(at_most(0.001), unit="nats", source="IGLA-GF16, module 7", tolerance=1e-5, full_only=True)
def keeps_gpt2(fmt: Format = GF16) -> float:
    """Rounding GPT-2's weights to GF16 leaves its predictions all but unchanged.

    The mean divergence per token from the float32 model, over the first 16,000 characters of the test text
    in windows of 1,024 tokens. Every parameter is rounded, unscaled. Loss is evidence only, since rounding
    can lower it on one text by luck.
    """
    if not find_spec("transformers"):
        skip("needs transformers: pip install 'claim-harness[hf]'")
    from harness.reference.lm.pretrained import load_pretrained
    from harness.reference.lm.rounding import FormatComparison, compare_formats
    from harness.reference.lm.tokens import GPT2

    model, tokenizer = load_pretrained(GPT2, settings().device)

    def compare(*formats: Format) -> FormatComparison:
        return compare_formats(model, tokenizer, text().test[:GPT2_CHARACTERS], formats, stride=model.window)

    comparison = compare(fmt)
    (ours,) = comparison.formats

    def beside_rivals() -> Table:
        rows: list[list[object]] = [["float32", comparison.unrounded.bits_per_byte, 0, 0, 0]]
        for row in (ours, *compare(FP16, BF16).formats):
            rows.append([row.name, row.bits_per_byte, row.kl, row.overflowed, row.zeroed])
        return Table(["format", "bits per byte", "divergence, nats", "overflowed", "zeroed"], rows)

    require(ours.failure is None, f"the rounded model has no score. {ours.failure}")
    evidence("formats", beside_rivals)
    evidence("tokens", comparison.unrounded.tokens)
    return ours.kl or 0.0


keeps_gpt2.must_fail(fmt=E4M3)

import math

import numpy as np
import pytest
import torch

from harness.reference.golden import PHI, fibonacci
from harness.reference.golden.zeckendorf import decompose
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.training import Recipe, train
from harness.reference.lm.transformer import Transformer
from harness.reference.substrate.bases import RandomBases, ZeckendorfRank, waves
from harness.reference.substrate.compact import Hashed, Integers, LowRank, TooFewBytes
from harness.reference.substrate.compression import PARTS, compress, expanded, store, stored_bytes
from harness.reference.substrate.generated import ClosedForm, DigitNetwork
from harness.reference.substrate.traffic import bytes_per_token

METHODS = LowRank, Hashed, Integers, ZeckendorfRank, RandomBases, ClosedForm, DigitNetwork
TINY = Architecture(context=16, width=32, heads=2, feed_forward=64, layers=1, gated=True)
TEXT = "the cat sat on the mat. " * 40


def seeded():
    return torch.Generator().manual_seed(0)


def normal(*shape):
    return torch.randn(*shape, generator=seeded())


def fit(method, weights, budget):
    return method.fit(weights, budget, seeded())


def share_lost(compact, weights):
    return ((compact.matrix() - weights).square().sum() / weights.square().sum()).item()


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_matrix_holds_only_its_counted_bytes_and_gives_the_same_products(method):
    weights, x = normal(70, 45) / 10, normal(2, 3, 45)
    compact = fit(method, weights, 900)
    before = compact.matrix().detach()
    compact.store()
    held = sum(tensor.nbytes for tensor in [*compact.parameters(), *compact.buffers()])
    assert 600 < held == compact.nbytes <= 900
    assert torch.allclose(compact.matrix(), before, atol=2e-3)
    assert torch.allclose(compact(x), x @ compact.matrix().T, atol=1e-4)
    assert torch.allclose(compact.rows(torch.tensor([69, 0, 69])), compact.matrix()[[69, 0, 69]], atol=1e-6)
    with pytest.raises(TooFewBytes, match="bytes"):
        fit(method, weights, 1)


@pytest.mark.parametrize("method", METHODS)
def test_decoding_fetches_the_seed_and_never_holds_the_matrix(method):
    weights = normal(512, 512)
    compact = fit(method, weights, 512 * 64 if method is Integers else 2048).store()
    traffic = bytes_per_token(compact, torch.ones(512))
    assert compact.nbytes <= sum(traffic.weights.values()) < compact.nbytes + 128
    assert traffic.state == 4 * 512
    assert traffic.scratch <= weights.nbytes / 8


def test_the_closed_form_is_the_printed_formula():
    def weight(i, j):
        return math.cos(2 * math.pi * len({*decompose(i)} & {*decompose(j)}) / PHI**math.pi)

    expected = [[weight(i, j) for j in range(20)] for i in range(60)]
    assert np.allclose(ClosedForm.printed((60, 20), 1).matrix().detach(), expected, atol=1e-5)


def test_the_network_is_a_layer_of_sines_over_the_digits_of_both_indices():
    network = DigitNetwork.random((13, 8), 3, 1.0, seeded())
    units = network.seed.view(3, 2 + 5 + 4).tolist()

    def weight(i, j):
        inputs = [1, *(index for index in decompose(i)), *(5 + index for index in decompose(j))]
        return sum(unit[0] * math.sin(8 * sum(unit[k] for k in inputs)) for unit in units) / math.sqrt(3)

    assert np.allclose(
        network.matrix().detach(), [[weight(i, j) for j in range(8)] for i in range(13)], atol=1e-4
    )


def test_fitting_the_network_finds_more_than_its_share_of_a_random_matrix():
    weights = normal(64, 64) / 50
    assert share_lost(fit(DigitNetwork, weights, 64 * 64 // 5), weights) < 0.85


@pytest.mark.parametrize("length", [1, 2, 7, 30, 128])
def test_the_waves_are_a_whole_orthonormal_basis_with_fibonacci_frequencies_first(length):
    basis = ZeckendorfRank.basis(length, length, torch.arange(length))
    assert torch.allclose(basis.T @ basis, torch.eye(length), atol=1e-5)
    aliases = {min(fibonacci(n) % length, -fibonacci(n) % length) for n in range(6 * length + 1)}
    assert set(list(dict.fromkeys(f for f, _ in waves(length)))[: len(aliases)]) == aliases


def test_a_matrix_of_low_zeckendorf_rank_is_kept_exactly_and_another_is_not():
    i, j = torch.arange(128)[:, None] * 2 * math.pi / 128, torch.arange(96) * 2 * math.pi / 96
    golden, other = (torch.sin(f * i + 1) * torch.cos(8 * j) + torch.cos(2 * i - 5 * j) for f in (13, 12))
    assert share_lost(fit(ZeckendorfRank, golden, 2 * 13 * 13), golden) < 1e-9
    assert share_lost(fit(ZeckendorfRank, other, 2 * 13 * 13), other) > 0.3


def test_the_rivals_reach_their_known_errors():
    weights = normal(200, 100)
    values = np.linalg.svd(weights.numpy(), compute_uv=False) ** 2
    assert share_lost(fit(LowRank, weights, 4200), weights) == pytest.approx(
        values[7:].sum() / values.sum(), 1e-4
    )
    for method in (Hashed, RandomBases):
        assert share_lost(fit(method, weights, 4000), weights) == pytest.approx(0.9, abs=0.015)
    # Max's (1960) optimal uniform quantisers of a normal variable, with 2, 3, 4 and 16 levels.
    for budget, error in {2500: 0.3634, 4000: 0.1902, 5000: 0.1188, 10_000: 0.01154}.items():
        assert share_lost(fit(Integers, weights, budget).store(), weights) == pytest.approx(error, rel=0.06)


@pytest.mark.parametrize("part", PARTS)
def test_untying_and_folding_norms_change_no_prediction(part):
    model, tokens = Transformer(TINY), torch.arange(16)[None]
    for name, weights in model.named_parameters():
        if "norm" in name:
            weights.data += normal(32) / 3
    # Eight bits a weight are nearly lossless, so any larger change comes from the rearranging.
    result = compress(model, part, Integers, 1)
    assert torch.allclose(result(tokens).log_softmax(-1), model(tokens).log_softmax(-1), atol=0.02)
    assert model.head is None


@pytest.mark.parametrize("method", METHODS)
def test_a_compressed_model_fits_its_budget_trains_and_passes_the_scorer(method):
    original, tokenizer = Transformer(TINY), ByteTokenizer()
    model = compress(original, "model", method, 5)
    run = train(model, tokenizer.encode(TEXT), Recipe(12, batch=4, optimizer="muon", warmup=2))
    assert run.losses[-1] < run.losses[0] - 0.1
    assert stored_bytes(store(model)) <= stored_bytes(original) / 5
    generating, written_out = (score(m, tokenizer, TEXT[:40]).nats for m in (model, expanded(model)))
    assert generating == pytest.approx(written_out, abs=1e-4)


def test_a_bad_part_or_ratio_is_refused():
    with pytest.raises(ValueError, match="part must be"):
        compress(Transformer(TINY), "ffn", LowRank, 10)
    with pytest.raises(ValueError, match="at least 1"):
        compress(Transformer(TINY), "head", LowRank, 0)

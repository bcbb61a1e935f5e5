import copy
import math
from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from transformers import LlamaConfig, LlamaForCausalLM

from harness.reference.golden import Sectors
from harness.reference.igla.masks import FIBONACCI_DISTANCES
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.positions import additive_positions
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.transformer import Transformer, count_parameters, gelu

# Weights this large make every part of the model matter to its output.
SMALL = Architecture(
    vocabulary=50,
    context=170,
    width=36,
    heads=2,
    feed_forward=41,
    layers=2,
    deviations=Sectors(0.2, 0.2, 0.2, 0.2),
)
VARIANTS = {
    "dense": SMALL,
    "fibonacci": replace(SMALL, distances=FIBONACCI_DISTANCES, attention_scale=0.17),
    "gated": replace(SMALL, gated=True, tied=False, dropout=0.5),
    "sinusoidal": replace(SMALL, positions="sinusoidal", distances=(1, 2, 3)),
    "residues": replace(SMALL, positions="residues"),
}
variants = pytest.mark.parametrize("shape", VARIANTS.values(), ids=VARIANTS)


def random_tokens(*shape):
    return torch.randint(50, shape, generator=torch.Generator().manual_seed(0))


def with_uneven_norms(model):
    for weights in model.parameters():
        if weights.ndim == 1:
            weights.data = torch.linspace(0.5, 1.5, len(weights))
    return model


def test_the_gated_variant_is_transformers_llama():
    ours = with_uneven_norms(Transformer(VARIANTS["gated"]))
    sizes = {"hidden_size": 36, "intermediate_size": 41, "num_hidden_layers": 2, "num_attention_heads": 2}
    llama = LlamaForCausalLM(LlamaConfig(vocab_size=50, rms_norm_eps=1e-6, **sizes))
    weights = [ours.embedding.weight]
    for block in ours.blocks:
        inner = block.feed_forward
        rest = (
            block.attention.out,
            inner.gate,
            inner.up,
            inner.down,
            block.attention_norm,
            block.feed_forward_norm,
        )
        weights += [*block.attention.qkv.weight.chunk(3), *(layer.weight for layer in rest)]
    llama.load_state_dict(
        dict(zip(llama.state_dict(), [*weights, ours.norm.weight, ours.head.weight], strict=True))
    )
    tokens = random_tokens(2, 170)
    torch.testing.assert_close(ours(tokens), llama(tokens).logits, atol=1e-4, rtol=0)


@variants
def test_the_kernels_give_the_loss_and_gradients_of_plain_torch_in_float64(shape):
    model, windows = with_uneven_norms(Transformer(shape)), random_tokens(2, 171)
    plain = copy.deepcopy(model).double()
    ours, expected = model.loss(windows), F.cross_entropy(plain(windows[:, :-1]).mT, windows[:, 1:])
    assert ours.item() == pytest.approx(expected.item(), abs=1e-5)
    (ours + expected).backward()
    for fast, slow in zip(model.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(fast.grad, slow.grad.float(), atol=2e-6, rtol=1e-4)


def test_gelu_and_its_slope_equal_torchs_over_the_whole_range():
    x = torch.cat([torch.linspace(-12, 12, 4001), torch.tensor([-1e30, -0.0, 1e30])]).requires_grad_()
    ours, expected = gelu(x), F.gelu(x.double()).float()
    torch.testing.assert_close(ours, expected, atol=1e-6, rtol=1e-6)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.sum(), x) for y in (ours, expected)), atol=1e-6, rtol=0
    )


@variants
@torch.no_grad()
def test_cached_decoding_equals_the_full_forward_pass(shape):
    model, tokens = Transformer(shape), random_tokens(2, 170)
    cache = model.new_cache()
    pieces = [model(piece, cache) for piece in tokens.split([1, 1, 5, *[1] * 9, 130, 1, 1, 20, 1, 1], dim=1)]
    torch.testing.assert_close(torch.cat(pieces, dim=1), model(tokens), atol=5e-5, rtol=0)


@torch.no_grad()
def test_a_sparse_model_decodes_past_its_context_in_a_bounded_cache():
    model, tokens = Transformer(replace(SMALL, context=8, distances=(1, 2, 5))), random_tokens(1, 100)
    cache = model.new_cache()
    pieces = [model(token, cache) for token in tokens.split(1, dim=1)]
    torch.testing.assert_close(torch.cat(pieces, dim=1), model(tokens), atol=5e-5, rtol=0)
    assert all(layer._store.shape[3] <= 12 for layer in cache.layers)


@variants
def test_no_prediction_sees_a_later_token(shape):
    model, tokens = Transformer(shape), random_tokens(1, 170)
    changed = torch.cat([tokens[:, :101], (tokens[:, 101:] + 1) % 50], dim=1)
    differs = (model(tokens) != model(changed)).any(2)[0]
    assert differs.tolist() == [False] * 101 + [True] * 69


@variants
def test_the_scorer_accepts_the_model_and_agrees_with_its_loss(shape):
    model, text = Transformer(replace(shape, vocabulary=256)), "φ² + φ⁻² = 3, said the 兔子. " * 4
    expected = model.loss(torch.tensor([list(f"\n{text}".encode())])).item()
    assert score(model, ByteTokenizer(), text, seed=0).nats == pytest.approx(expected, abs=1e-5)
    assert score(model, ByteTokenizer(), text * 5, audit=1, seed=0).tokens == 5 * len(text.encode())


@variants
def test_a_step_needs_nothing_on_the_cpu(shape):
    # The meta device runs the operations that a GPU would, and refuses most that mix devices.
    model = Transformer(shape).to("meta")
    model(random_tokens(2, 9).to("meta"), model.new_cache()).sum().backward()
    assert all(weights.grad.is_meta for weights in model.parameters())


def test_residue_positions_repeat_with_their_moduli():
    table = additive_positions(replace(SMALL, positions="residues", moduli=(5, 8)), torch.device("cpu"))
    expected = [f(2 * math.pi * residue) for residue in (2 / 5, 7 / 8) for f in (math.sin, math.cos)]
    assert table[7].tolist() == pytest.approx(expected * 9, abs=1e-6)
    assert torch.equal(table[:40], table[40:80])


def test_a_swapped_in_head_is_used_by_the_loss():
    model, windows = Transformer(SMALL), random_tokens(2, 9)
    model.head = torch.nn.Sequential(torch.nn.Linear(36, 4), torch.nn.Linear(4, 50))
    torch.testing.assert_close(
        model.loss(windows), F.cross_entropy(model(windows[:, :-1]).mT, windows[:, 1:])
    )


def test_the_seed_decides_the_weights():
    first, again, other = (Transformer(SMALL, seed).state_dict() for seed in (1, 1, 2))
    torch.testing.assert_close(first, again, atol=0, rtol=0)
    assert not any(torch.equal(first[name], other[name]) for name in first if "norm" not in name)


def test_the_default_is_the_teachers_size():
    assert count_parameters(Architecture()) == 256 * 128 + 4 * (12 * 128**2 + 2 * 128) + 128


def test_reading_past_the_context_is_refused():
    with pytest.raises(ValueError, match="171 tokens do not fit"):
        Transformer(SMALL)(random_tokens(1, 171))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"layers": 0}, "layers must be at least 1"),
        ({"heads": 4}, "even width"),
        ({"distances": (1, -1)}, "future"),
        ({"positions": "learned"}, "positions must be one of"),
        ({"moduli": ()}, "moduli"),
        ({"dropout": 1.0}, "dropout"),
    ],
)
def test_bad_architectures_are_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        replace(SMALL, **fields)

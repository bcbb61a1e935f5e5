from dataclasses import replace

import numpy as np
import pytest
import torch

from harness.reference.igla.decoder import Decoder
from harness.reference.igla.masks import rule110_distances
from harness.reference.igla.packed import Packed
from harness.reference.igla.proposal import IGLA
from harness.reference.igla.sampling import Sampling, generate
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.transformer import Transformer

SMALL = replace(IGLA, vocabulary=259, width=20, heads=2, feed_forward=13, layers=2)
TOKENS = np.random.default_rng(0).integers(256, size=600)


def pack(architecture):
    model, random = Transformer(architecture), torch.Generator().manual_seed(0)
    for weights in model.parameters():
        # Gains of 1 and near-even attention would hide mistakes.
        weights.data += torch.randn(weights.shape, generator=random) / weights.shape[-1] ** 0.5
    return Packed.of(model, ByteTokenizer())


def full_forward(packed, tokens):
    """In float64, which takes plain torch operations and none of our kernels."""
    with torch.no_grad():
        return packed.unpack().double()(torch.tensor(tokens)[None])[0].numpy()


@pytest.mark.parametrize(
    "architecture",
    [
        replace(IGLA, vocabulary=259),
        replace(SMALL, tied=False, attention_scale=None),
        replace(SMALL, distances=rule110_distances()),
        replace(SMALL, width=4, feed_forward=1, distances=()),
    ],
    ids=["igla", "untied", "rule110", "sees-only-itself"],
)
def test_each_token_gets_the_logits_of_the_full_forward_pass(architecture):
    decoder = Decoder(packed := pack(architecture))
    seen = [decoder.read(token) for token in TOKENS]
    np.testing.assert_allclose(seen, full_forward(packed, TOKENS), atol=2e-4)


@pytest.mark.parametrize("pieces", [[1, 1], [6, 1, 1], [7, 1, 1], [8, 1, 1], [2, 40, 1, 1, 3], [500, 1, 99]])
def test_tokens_may_come_in_pieces_longer_than_the_model_can_see(pieces):
    decoder = Decoder(packed := pack(replace(SMALL, distances=(1, 3))))  # sees 7 tokens
    expected = full_forward(packed, TOKENS)
    for length, end in zip(pieces, np.cumsum(pieces), strict=True):
        np.testing.assert_allclose(decoder.read(TOKENS[end - length : end]), expected[end - 1], atol=1e-4)


def test_a_million_tokens_in_nothing_has_drifted():
    decoder = Decoder(packed := pack(SMALL))
    decoder.read(np.zeros(1_000_000, int))
    seen = [decoder.read(token) for token in TOKENS][-1]
    np.testing.assert_allclose(seen, full_forward(packed, TOKENS)[-1], atol=1e-4)


def test_greedy_text_follows_the_full_forward_pass_and_starts_afresh():
    decoder = Decoder(packed := pack(replace(SMALL, tied=False)))
    decoder.read(TOKENS)
    made = list(generate(decoder, [5, 6], 200, Sampling(temperature=0), vocabulary=256))
    assert made == full_forward(packed, [5, 6, *made])[1:-1, :256].argmax(1).tolist()
    assert len(set(made)) > 10


@pytest.mark.parametrize("tokens", [[], [-1], [259], [1.5], [[1]]])
def test_bad_tokens_are_refused(tokens):
    with pytest.raises(ValueError, match="tokens must"):
        Decoder(pack(SMALL)).read(tokens)


@pytest.mark.parametrize("change", [{"gated": True}, {"distances": None}, {"positions": "sinusoidal"}])
def test_other_architectures_are_refused(change):
    with pytest.raises(ValueError, match="needs an IGLA model"):
        Decoder(pack(replace(SMALL, **change)))


def test_a_huge_cache_is_refused():
    with pytest.raises(ValueError, match="over the limit"):
        Decoder(pack(replace(SMALL, layers=200, distances=(65_536,))))

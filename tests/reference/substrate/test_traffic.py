import warnings

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from harness.reference.lm.architecture import Architecture
from harness.reference.lm.transformer import Transformer
from harness.reference.rivals.kneser_ney import kneser_ney, unigram
from harness.reference.substrate.cache_lines import distinct_bytes, spans
from harness.reference.substrate.ngram_traffic import ngram_bytes
from harness.reference.substrate.streaming import partial_product, read_all
from harness.reference.substrate.traffic import Traffic, bytes_per_token


class Step(nn.Module):
    """Applies a function to one table of 1,000 rows, each four cache lines long."""

    def __init__(self, function):
        super().__init__()
        self.table, self.function = nn.Parameter(torch.ones(1000, 64)), function

    def forward(self):
        return self.function(self.table)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 70)), max_size=3), st.integers(0, 40))
def test_lines_equal_those_of_every_address(axes, offset):
    shape, strides = [size for size, _ in axes], [stride for _, stride in axes]
    memory = torch.from_numpy(np.arange(1203, dtype=np.int32)[3:])
    view = memory.as_strided(shape, strides, offset)
    addresses = {(memory.data_ptr() + 4 * (value - 3)) // 64 for value in view.flatten().tolist()}
    assert distinct_bytes([spans(view), spans(view)]) == 64 * len(addresses)


@pytest.mark.parametrize(
    ("function", "lines"),
    [
        (lambda t: t @ torch.ones(64), 4000),
        (lambda t: t.sum() + t.T.max(), 4000),
        (lambda t: t[10:20].sum(), 40),
        (lambda t: t[:, 0].sum(), 1000),
        (lambda t: t.view(-1).unsqueeze(0).T, 0),
        (lambda t: torch.zeros_like(t) + t.new_ones(64), 0),
        (lambda t: nn.functional.embedding(torch.tensor([[5, 5, 999]]), t), 8),
        (lambda t: nn.functional.embedding_bag(torch.tensor([[5, 7]]), t.detach()), 8),
        (lambda t: t[torch.tensor([1, -1]), torch.tensor([0, 63])], 2),
        (lambda t: t[torch.arange(1000) < 3], 12),
        (lambda t: t[500:].index_select(1, torch.tensor([0, 1, 40])), 1000),
        (lambda t: t.gather(0, torch.full((1, 64), 7)), 4),
        (lambda t: t.index_copy_(0, torch.tensor([3]), torch.zeros(1, 64)), 4),
        (lambda t: t.__setitem__(torch.tensor([3, 4]), 0.0), 8),
        (lambda t: t[2].copy_(torch.zeros(64)), 4),
        (lambda t: t.detach()[:2].numpy(), 8),
    ],
)
def test_only_what_an_operation_touches_is_counted(function, lines):
    traffic = bytes_per_token(Step(function))
    assert (traffic.fetched, traffic.state) == (64 * lines, 0)


def test_a_matrix_built_during_the_step_is_scratch():
    traffic = bytes_per_token(Step(lambda t: torch.outer(t[0], t[1].repeat(10)).sum()))
    assert (traffic.fetched, traffic.scratch, traffic.resident) == (512, 64 * 640 * 4, 256_000)


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_a_decoding_step_reads_the_weights_one_embedding_row_and_the_cache(device):
    shape = Architecture(context=32, width=64, feed_forward=128, layers=2, tied=False)
    with torch.device(device), torch.no_grad():
        model, tokens = Transformer(shape), torch.zeros(1, 20, dtype=torch.long)
        model(tokens, cache := model.new_cache())
    traffic = bytes_per_token(model, tokens[:, :1], cache)
    expected = {name: 4 * weights.numel() for name, weights in model.named_parameters()}
    assert traffic.weights == expected | {"embedding.weight": 4 * 64}
    assert traffic.state == 2 * 2 * 21 * 64 * 4 + 64  # keys and values of two layers, and the token


def test_a_hugging_face_model_with_its_own_cache():
    transformers = pytest.importorskip("transformers")
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.LlamaConfig(
        vocab_size=100, num_key_value_heads=2, tie_word_embeddings=True, **sizes
    )
    model = transformers.LlamaForCausalLM(config).eval()
    with torch.inference_mode():
        past = model(torch.zeros(1, 30, dtype=torch.long)).past_key_values
        traffic = bytes_per_token(model, torch.tensor([[1]]), past_key_values=past)
    assert sum(traffic.weights[name] for name, _ in model.named_parameters()) == 4 * model.num_parameters()
    assert traffic.state == 2 * 2 * 30 * 32 * 4 + 64


@pytest.mark.parametrize(
    ("cache", "words"), [(2000, "not memory traffic"), (1050, "does not fit"), (None, "unknown")]
)
def test_it_says_when_the_model_fits_in_the_cache(cache, words):
    assert words in str(Traffic({"w": 640}, state=64, scratch=100, resident=1000, cache=cache))


def test_what_cannot_be_counted_is_refused():
    with pytest.raises(ValueError, match="torch module"):
        bytes_per_token(lambda: None)
    sparse = torch.eye(64).to_sparse()
    with pytest.raises(ValueError, match="only dense"):
        bytes_per_token(Step(lambda t: sparse @ t.T))
    with warnings.catch_warnings(action="ignore"):  # torch's own quantisation is deprecated
        quantised = torch.ao.nn.quantized.dynamic.Linear(4, 4)
    with pytest.raises(ValueError, match="quantised"):
        bytes_per_token(quantised, torch.ones(4))


def test_an_ngram_model_reads_its_unigrams_and_a_little_more():
    tokens = np.random.default_rng(0).integers(32, size=5000)
    assert set(ngram_bytes(unigram(tokens, 32), tokens[:5])[0]) == {32 * 4}
    touched, held = ngram_bytes(kneser_ney(tokens, 32, 3), tokens[:50])
    assert 32 * 4 < touched.min() <= touched.max() < held / 20


def test_the_streaming_kernels_read_every_value():
    matrix, vector = np.random.default_rng(0).standard_normal((2, 7, 45), dtype=np.float32)
    sums, checks = partial_product(matrix, vector[0, :9])
    assert np.allclose(sums, matrix[:, :9] @ vector[0, :9], atol=1e-5)
    assert (checks == np.bitwise_xor.reduce(matrix[:, 9:].view(np.uint32), axis=1)).all()
    assert read_all(matrix) == np.bitwise_xor.reduce(matrix.view(np.uint32), axis=None)
    with pytest.raises(ValueError, match="no longer"):
        partial_product(matrix, vector.ravel())

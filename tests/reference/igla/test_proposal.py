from dataclasses import replace

import pytest
import torch

from harness.reference.igla.proposal import IGLA, PROPOSED_RECIPE, STANDARD
from harness.reference.lm.transformer import Transformer, count_parameters


def test_igla_has_its_stated_shape():
    assert count_parameters(IGLA) == 50_257 * 144 + 7 * (4 * 144**2 + 2 * 144 * 233 + 2 * 144) + 144
    assert count_parameters(STANDARD) == count_parameters(IGLA)
    assert (IGLA.heads, IGLA.head_width) == (8, 18)
    assert IGLA.scale == pytest.approx(18**-0.6180339887)


def test_each_sector_starts_at_its_printed_deviation():
    printed = {
        "qkv": 0.11803399,
        "out": 0.07294902,
        "up": 0.04508497,
        "down": 0.04508497,
        "embedding": 0.02786405,
    }
    matrices = [
        (n, w) for n, w in Transformer(replace(IGLA, vocabulary=256)).named_parameters() if w.ndim == 2
    ]
    assert len(matrices) == 29
    for name, weights in matrices:
        assert weights.std().item() == pytest.approx(printed[name.split(".")[-2]], rel=0.02)


def test_one_layer_reads_exactly_itself_and_the_fibonacci_distances():
    model = Transformer(replace(IGLA, vocabulary=201, layers=1))
    model.hidden(torch.arange(200, -1, -1)[None])[0, -1, 0].backward()  # each token is its own distance
    read = model.embedding.weight.grad.any(1).nonzero().flatten()
    assert read.tolist() == [0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144]


def test_the_recipe_peaks_at_alpha_after_21_steps():
    rates = [PROPOSED_RECIPE.rate(step, PROPOSED_RECIPE.steps) for step in range(30)]
    assert rates.index(max(rates)) + 1 == 21
    assert max(rates) == pytest.approx(0.118033988749895, abs=1e-15)

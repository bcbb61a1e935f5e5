import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from harness.reference.igla.jepa import Jepa, Spread, spread
from harness.reference.igla.proposal import IGLA
from harness.reference.lm.training import Recipe, train

SMALL = replace(IGLA, vocabulary=12, context=16, width=16, heads=2, feed_forward=24)
CYCLE = np.arange(600) * 5 % 12


def small_jepa(**fields):
    return Jepa(replace(SMALL, **fields), encoder_layers=1, predictor_layers=1)


def test_six_layers_encode_and_three_predict_from_different_weights():
    model = Jepa(SMALL)
    assert (len(model.encoder.blocks), len(model.predictor)) == (6, 3)
    first_weights = (
        model.encoder.embedding.weight.flatten()[:32],
        model.predictor[0].attention.qkv.weight.flatten()[:32],
    )
    assert not torch.equal(*(weights.sign() for weights in first_weights))


@pytest.mark.parametrize("fields", [{}, {"distances": None, "positions": "sinusoidal"}])
def test_the_target_shapes_the_loss_but_gets_no_gradient(fields):
    model, window = small_jepa(**fields), torch.tensor([[1, 2] * 8 + [7]])
    loss = model.loss(window)
    loss.backward()
    assert model.encoder.embedding.weight.grad.any(1).nonzero().flatten().tolist() == [1, 2]
    assert model.loss(torch.tensor([[1, 2] * 8 + [8]])) != loss


def test_the_latent_loss_falls_and_a_probe_learns_on_the_frozen_encoder():
    model = small_jepa()
    run = train(model, CYCLE, Recipe(steps=40, warmup=2, learning_rate=1e-2))
    assert run.final_loss < run.losses[0] / 2
    probe, tokens = model.probe(), torch.tensor(CYCLE[None, :16])
    assert torch.equal(probe.hidden(tokens), model.encoder.hidden(tokens))
    assert (
        train(probe, CYCLE, Recipe(steps=60, optimizer="muon", adam_rate=0.1)).final_loss < math.log(12) / 2
    )
    trained = {
        name
        for name, weights in probe.state_dict().items()
        if name not in model.encoder.state_dict()
        or not torch.equal(weights, model.encoder.state_dict()[name])
    }
    assert trained == {"head.weight", "norm.weight"}


def test_spread_gives_the_variance_and_rank_of_known_latents():
    axes = torch.eye(8)[:3]
    result = spread(torch.cat([axes, -axes]) + 5)
    assert (result.variance, result.rank) == pytest.approx((1 / 8, 3))
    assert spread(torch.full((4, 8), math.nan)) == Spread(0, 0)


def test_collapse_shows_in_the_diagnostics():
    model, tokens = small_jepa(), torch.tensor(CYCLE[:64].reshape(4, 16))
    healthy = model.diagnose(tokens)
    model.encoder.embedding.weight.data[:] = model.encoder.embedding.weight.data[0].clone()
    collapsed = model.diagnose(tokens)
    assert healthy.variance > 0.3 and healthy.rank > 8
    assert collapsed.variance < 1e-10
    assert collapsed.rank == 0

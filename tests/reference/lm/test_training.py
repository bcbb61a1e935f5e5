import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from harness.reference.golden import ALPHA_PHI, PHI
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.optimizers import Muon, orthogonalise
from harness.reference.lm.training import Recipe, train, windows
from harness.reference.lm.transformer import Transformer

TINY = Architecture(vocabulary=12, context=16, width=16, heads=2, feed_forward=24, layers=1)
# Each token follows from the one before, so the loss can go to nothing.
CYCLE = np.arange(600) * 5 % 12
NOISE = np.random.default_rng(0).integers(12, size=300)
RATES = {"adamw": 1e-2, "sgd": 0.1, "muon": 2e-2}


def same_weights(first, second):
    return all(torch.equal(a, b) for a, b in zip(first.parameters(), second.parameters(), strict=True))


def interrupt_at(step):
    def on_step(run):
        if run.steps == step:
            raise KeyboardInterrupt

    return on_step


@pytest.mark.parametrize("optimizer", RATES)
def test_each_optimizer_learns(optimizer):
    recipe = Recipe(steps=80, warmup=5, optimizer=optimizer, learning_rate=RATES[optimizer])
    run = train(Transformer(TINY), CYCLE, recipe)
    assert run.losses[0] == pytest.approx(math.log(12), abs=0.3)
    assert run.final_loss < 0.3
    assert (run.steps, run.tokens, run.diverged) == (80, 80 * 8 * 16, False)


@pytest.mark.parametrize("optimizer", RATES)
@pytest.mark.parametrize("distances", [None, (1, 2, 5)])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, optimizer, distances):
    shape = replace(TINY, dropout=0.1, distances=distances)
    recipe = Recipe(steps=12, warmup=2, batch=5, optimizer=optimizer, seed=3)
    unbroken, resumed, path = Transformer(shape), Transformer(shape, seed=9), tmp_path / "run.safetensors"
    expected = train(unbroken, NOISE, recipe)
    with pytest.raises(KeyboardInterrupt):
        train(
            Transformer(shape), NOISE, recipe, checkpoint=path, checkpoint_seconds=0, on_step=interrupt_at(7)
        )
    seen = []
    run = train(resumed, NOISE, recipe, checkpoint=path, on_step=lambda run: seen.append(run.steps))
    assert seen == [8, 9, 10, 11, 12]
    assert run.losses == expected.losses
    assert same_weights(resumed, unbroken)


def test_the_seed_alone_decides_a_run_and_global_randomness_is_left_alone():
    def losses(seed):
        return train(Transformer(replace(TINY, dropout=0.2)), NOISE, Recipe(steps=3, seed=seed)).losses

    before = torch.get_rng_state()
    first = losses(0)
    assert torch.equal(torch.get_rng_state(), before)
    torch.rand(1)
    assert losses(0) == first != losses(1)


def test_a_finished_run_can_be_extended(tmp_path):
    first = train(Transformer(TINY), NOISE, Recipe(steps=3), checkpoint=tmp_path / "run")
    longer = train(Transformer(TINY), NOISE, Recipe(steps=5), checkpoint=tmp_path / "run")
    assert (longer.steps, longer.losses[:3]) == (5, first.losses)


@pytest.mark.parametrize(
    ("shape", "tokens", "recipe", "named"),
    [
        (replace(TINY, distances=(1,)), NOISE, Recipe(steps=2), "architecture"),
        (TINY, CYCLE, Recipe(steps=2), "text"),
        (TINY, NOISE, Recipe(steps=2, learning_rate=0.5), "learning_rate"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_kept(tmp_path, shape, tokens, recipe, named):
    path = tmp_path / "run"
    train(Transformer(TINY), NOISE, Recipe(steps=1), checkpoint=path)
    saved = path.read_bytes()
    with pytest.raises(ValueError, match=f"different {named};"):
        train(Transformer(shape), tokens, recipe, checkpoint=path)
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:-1] + bytes([data[-1] ^ 1])]
)
def test_a_damaged_checkpoint_is_refused(tmp_path, damage):
    path = tmp_path / "run"
    train(Transformer(TINY), NOISE, Recipe(steps=1), checkpoint=path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match="damaged"):
        train(Transformer(TINY), NOISE, Recipe(steps=2), checkpoint=path)


@pytest.mark.parametrize(("optimizer", "rate"), [("adamw", 30.0), ("sgd", 1e30)])
def test_divergence_is_an_outcome(optimizer, rate):
    run = train(Transformer(TINY), NOISE, Recipe(steps=20, optimizer=optimizer, learning_rate=rate))
    assert run.diverged
    assert np.isfinite(run.losses).all()


def test_a_time_budget_ends_the_run_and_its_schedule(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr("harness.reference.lm.training.perf_counter", lambda: next(clock))
    timed, counted = Transformer(TINY), Transformer(TINY)
    assert train(timed, NOISE, Recipe(steps=None, seconds=10, warmup=2)).steps == 10
    train(counted, NOISE, Recipe(steps=10, warmup=2))
    assert same_weights(timed, counted)


def test_frozen_weights_stay_and_the_model_ends_in_evaluation_mode():
    model = Transformer(TINY)
    model.blocks.requires_grad_(False)
    train(model, NOISE, Recipe(steps=2, optimizer="muon"))
    assert same_weights(model.blocks, Transformer(TINY).blocks)
    assert not same_weights(model.embedding, Transformer(TINY).embedding)
    assert not model.training


@pytest.mark.parametrize(
    ("tokens", "device", "message"),
    [
        (NOISE[:16], "cpu", "too little text: 16 tokens"),
        (NOISE + 1, "cpu", "outside a vocabulary of 12"),
        (NOISE, "cuda:99", "device 'cuda:99' is not available"),
        (NOISE, "abacus", "device 'abacus' is not available"),
    ],
)
def test_bad_input_is_named(tokens, device, message):
    with pytest.raises(ValueError, match=message):
        train(Transformer(TINY), tokens, Recipe(steps=1), device=device)


@pytest.mark.parametrize("fields", [{"steps": None}, {"batch": 0}, {"seconds": math.nan}, {"schedule": "pi"}])
def test_bad_recipes_are_refused(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        Recipe(**fields)


@pytest.mark.parametrize("length", [9, 16, 17, 100])
def test_windows_are_whole_and_an_epoch_repeats_no_target(length):
    per_epoch = max(1, length // 8 - 1)
    for batch in itertools.islice(windows(np.arange(length), 8, per_epoch, seed=0), 20):
        assert batch.shape == (per_epoch, 9)
        assert (batch.diff() == 1).all()
        assert len(batch[:, 1:].unique()) == per_epoch * 8


def test_the_phi_schedule_follows_the_proposal():
    recipe = Recipe(learning_rate=ALPHA_PHI, schedule="phi")
    rates = [recipe.rate(step, 10_000) for step in range(10_000)]
    assert rates[:21] == pytest.approx(np.linspace(0, ALPHA_PHI, 22)[1:])
    assert max(rates) == rates[20] == ALPHA_PHI
    assert rates[20 + 2289] == pytest.approx(ALPHA_PHI * PHI**-10, rel=1e-4)


def test_the_cosine_schedule_equals_torchs():
    optimizer = torch.optim.SGD([torch.zeros(1)], 3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 50)
    for step in range(50):
        assert Recipe(warmup=1).rate(step, 50) == pytest.approx(schedule.get_last_lr()[0])
        optimizer.step()
        schedule.step()


@pytest.mark.parametrize("shape", [(24, 60), (60, 24)])
def test_muon_steps_along_the_orthogonalised_gradient(shape):
    gradient = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(gradient, full_matrices=False)
    singular = left.T @ orthogonalise(gradient) @ right.T
    assert torch.allclose(singular, singular.diag().diag(), atol=1e-4)
    assert 0.65 < singular.diag().min() < singular.diag().max() < 1.25
    ours, theirs = torch.ones(shape), torch.ones(shape)
    optimizers = Muon([ours], 0.1, 0.9, 0.1), torch.optim.Muon([theirs], 0.1, weight_decay=0.1, momentum=0.9)
    for step in range(3):
        ours.grad, theirs.grad = gradient.roll(step), gradient.roll(step)
        for optimizer in optimizers:
            optimizer.step()
    assert torch.allclose(ours, theirs, atol=5e-3)

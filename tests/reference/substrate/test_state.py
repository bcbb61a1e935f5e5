import numpy as np
import pytest
import torch

from harness.reference.golden.attractors import nearest_attractor
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.training import Recipe, train
from harness.reference.substrate.registers import Code, scan
from harness.reference.substrate.state import StateModel, Stepper
from harness.reference.substrate.traffic import bytes_per_token

CODES = Code.zeckendorf(4), Code.term(4), Code.binary(3)
TINY = Architecture(context=24, width=32, heads=2, feed_forward=64, layers=2)
BYTES = ByteTokenizer()


@pytest.mark.parametrize("code", [*CODES, Code.zeckendorf(1), Code.zeckendorf(6), Code.binary(1)])
def test_every_value_has_its_own_digits(code):
    places = np.arange(len(code.values))
    digits = code.write(places)
    assert digits.shape == (len(places), code.bits)
    assert digits.max() == 1
    assert (code.read(digits) == places).all()
    assert not code.zeckendorf_digits or not (digits[:, 1:] & digits[:, :-1]).any()


def test_a_term_snaps_to_the_nearest_attractor():
    goals = torch.rand(1, 1, 500, generator=torch.Generator().manual_seed(0)) * 2 - 1
    held = scan(torch.zeros(1), goals, torch.ones_like(goals), Code.term(4).levels)
    assert np.allclose(21 * held[0, 1], nearest_attractor(21 * goals[0, 0].numpy()), atol=1e-4)


@pytest.mark.parametrize("code", CODES)
def test_the_scan_and_its_gradient_match_a_plain_loop(code):
    random = torch.Generator().manual_seed(1)
    goals, gates, upstream = torch.rand(3, 2, 9, 19, generator=random)
    goals, gates, levels = (2 * goals - 1).requires_grad_(), gates.requires_grad_(), torch.tensor(code.levels)
    history = [levels[1].expand(2, 19)]
    for time in range(9):
        moved = torch.lerp(history[-1], goals[:, time], gates[:, time])
        history.append(moved + (levels[(moved[..., None] - levels).abs().argmin(-1)] - moved).detach())
    ours, plain = scan(levels[1], goals, gates, code.levels), torch.stack(history, 1)
    assert torch.allclose(ours, plain, atol=1e-6)
    gradients = (torch.autograd.grad(held[:, 1:], (goals, gates), upstream) for held in (ours, plain))
    assert all(torch.allclose(a, b, atol=1e-5) for a, b in zip(*gradients, strict=True))


@pytest.fixture(scope="module")
def learnt():
    """Each line repeats its first letter after three dots, which only a memory can predict."""
    letters = np.random.default_rng(0).choice(list("abcd"), 1500)
    text = "".join(f"{letter}...{letter.upper()}\n" for letter in letters)
    model = StateModel(TINY, 100, CODES[0])
    train(model, BYTES.encode(text[:-300]), Recipe(150, batch=8, optimizer="muon", learning_rate=0.03))
    return model, text[-300:]


def test_the_state_learns_to_remember_and_passes_the_scorer_both_ways(learnt):
    model, text = learnt
    windowed, stepped = (score(m, BYTES, text).nats for m in (model, Stepper(model, BYTES.start)))
    assert np.log(4) / 6 * 0.8 < stepped < np.log(4) / 6 * 1.3  # forgetting would double it
    assert windowed == pytest.approx(stepped, abs=0.02)


def test_the_packed_bits_alone_give_every_later_prediction(learnt):
    model, text = learnt
    tokens = BYTES.encode(text[:60]).tolist()
    expected, state = model.predict(np.array([BYTES.start, *tokens]), len(tokens)), None
    for token, row in zip(tokens, expected, strict=True):
        stepper = Stepper(model, BYTES.start)
        if state is not None:
            stepper.state = torch.tensor(list(state), dtype=torch.uint8)
        assert torch.allclose(stepper(token), row, atol=1e-4)
        state = bytes(stepper.state.tolist())
    assert (model.bits, len(state)) == (100, 13)


def test_a_step_touches_the_packed_state_and_no_cache():
    model = StateModel(TINY, 1400, CODES[2])
    assert bytes_per_token(Stepper(model, 0), 1).state == 192  # 175 bytes, on three lines


def test_bad_sizes_and_tokens_are_refused():
    with pytest.raises(ValueError, match="take 16"):
        StateModel(TINY, 15, CODES[0])
    with pytest.raises(ValueError, match="1 to 6 bits"):
        Code.zeckendorf(0)
    model = StateModel(TINY, 16, CODES[0])
    with pytest.raises(ValueError, match="from 0 to 255"):
        Stepper(model, 0).update(256)
    with pytest.raises(ValueError, match="from 0 to 255"):
        Stepper(model, -1)

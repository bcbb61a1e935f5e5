"""On a GPU, each path that takes a device gives what the CPU gives. Without one, these are skipped."""

import copy
import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from harness.reference.formats import GF16, parse_format
from harness.reference.igla.jepa import Jepa
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.tokens import gpt2_tokenizer
from harness.reference.lm.training import Recipe, train
from harness.reference.lm.transformer import Transformer
from harness.reference.substrate.bases import RandomBases, ZeckendorfRank
from harness.reference.substrate.compact import Hashed, Integers, LowRank
from harness.reference.substrate.compression import compress
from harness.reference.substrate.generated import ClosedForm, DigitNetwork
from harness.reference.substrate.registers import Code
from harness.reference.substrate.state import StateModel

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

SHAPE = Architecture(vocabulary=1200, context=32, width=48, heads=2, layers=2, feed_forward=96)
ROTARY = replace(SHAPE, positions="rotary")
TOKENS = np.random.default_rng(0).zipf(1.5, 5000) % SHAPE.vocabulary
TEXT = "".join(f"{n} squared is {n * n}, and φ is not {n % 7}.\n" for n in range(400))

MODELS = {
    "dense": lambda: Transformer(SHAPE),
    "at distances": lambda: Transformer(replace(ROTARY, distances=(1, 2, 3, 5, 8))),
    "gated": lambda: Transformer(replace(ROTARY, gated=True, tied=False)),
    "state": lambda: StateModel(SHAPE, 100, Code.zeckendorf(4)),
    "JEPA-T": lambda: Jepa(ROTARY, encoder_layers=2, predictor_layers=1),
    **{
        method.__name__: lambda method=method: compress(Transformer(SHAPE), "model", method, 4)
        for method in (ZeckendorfRank, RandomBases, LowRank, Hashed, Integers, ClosedForm, DigitNetwork)
    },
}


@pytest.mark.parametrize("name", MODELS)
def test_the_loss_and_its_gradient_are_the_cpus(name):
    here, windows = MODELS[name]().train(), torch.from_numpy(TOKENS[:66]).view(2, 33)
    there = copy.deepcopy(here).cuda()
    expected, found = here.loss(windows), there.loss(windows.cuda())
    assert found.item() == pytest.approx(expected.item(), rel=1e-5)
    (expected + found.cpu()).backward()
    ours, theirs = (
        torch.cat([w.grad.cpu().flatten() for w in model.parameters() if w.grad is not None])
        for model in (here, there)
    )
    assert (theirs - ours).norm() < 1e-3 * ours.norm()


@pytest.mark.parametrize("optimizer", ["adamw", "sgd", "muon"])
@pytest.mark.parametrize("name", ["dense", "at distances", "LowRank"])
def test_training_follows_the_cpu(name, optimizer):
    recipe = Recipe(12, batch=4, optimizer=optimizer, learning_rate=0.01, warmup=2)
    expected, found = (train(MODELS[name](), TOKENS, recipe, device=d).losses for d in ("cpu", "cuda"))
    assert found == pytest.approx(expected, abs=2e-3)
    assert found[-1] < found[0]


@pytest.mark.parametrize("devices", [("cpu", "cuda"), ("cuda", "cpu")])
def test_a_checkpoint_resumes_on_the_other_device(tmp_path, devices):
    recipe = Recipe(12, batch=4, optimizer="muon", learning_rate=0.01, schedule="constant", warmup=0)
    for steps, device in zip((6, 12), devices, strict=True):
        plan = replace(recipe, steps=steps)
        run = train(Transformer(SHAPE), TOKENS, plan, device=device, checkpoint=tmp_path / "run")
    assert run.losses == pytest.approx(train(Transformer(SHAPE), TOKENS, recipe).losses, abs=2e-3)


def test_rounding_leaves_a_tensor_on_its_device():
    values = torch.randn(64, 96, generator=torch.Generator().manual_seed(0))
    for number_format in (GF16, parse_format("mxfp4")):
        rounded = number_format.round(values.cuda())
        assert rounded.is_cuda
        assert torch.equal(rounded.cpu(), number_format.round(values))


def on_both(project, *command):
    return [json.loads(project.harness(*command, "--json", "--device", d).stdout) for d in ("cpu", "cuda")]


def test_a_model_trained_on_the_gpu_scores_alike_on_both(project):
    project.write("text.txt", TEXT)
    project.harness("igla", "train", "--text=text.txt", "--tokenizer=bytes", "--steps=30", "--device=cuda")
    expected, found = on_both(project, "score", "--model=model.igla", "--text=text.txt")
    assert found["bits_per_byte"] == pytest.approx(expected["bits_per_byte"], abs=1e-4)
    assert found["bits_per_byte"] < 4


def test_a_trie_is_distilled_from_a_teacher_on_the_gpu(project):
    project.write("text.txt", TEXT)
    project.harness("trie", "distill", "--text=text.txt", "--steps=60", "--out=made.trie", "--device=cuda")
    scored = project.harness("score", "--model=made.trie", "--text=text.txt", "--json")
    assert json.loads(scored.stdout)["bits_per_byte"] < 4


def test_formats_disturb_a_model_alike_on_both(project):
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    torch.manual_seed(0)
    config = GPT2Config(n_positions=128, n_embd=64, n_layer=2, n_head=2, initializer_range=0.2)
    GPT2LMHeadModel(config).save_pretrained(project.path / "model")
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=gpt2_tokenizer().backend, bos_token="<|endoftext|>")
    tokenizer.save_pretrained(project.path / "model")
    project.write("text.txt", TEXT[:2000])
    expected, found = on_both(
        project, "formats", "--model=model", "--text=text.txt", "--format=bf16", "--format=mxfp4"
    )
    for ours, theirs in zip(expected["formats"], found["formats"], strict=True):
        numbers = {name: value for name, value in ours.items() if isinstance(value, float)}
        assert numbers
        assert {name: theirs[name] for name in numbers} == pytest.approx(numbers, rel=0.01)

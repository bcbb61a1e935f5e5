import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from matplotlib.image import imread
from typer.testing import CliRunner

from harness.cli.igla import igla
from harness.reference.data import corpus
from harness.reference.igla.masks import rule110_distances
from harness.reference.igla.packed import Packed
from harness.reference.igla.proposal import IGLA
from harness.reference.lm import training

HARNESS = Path(sys.executable).with_name("harness")
TEXT = corpus().train[:6000]
TRAIN = ["train", "--text", "text.txt", "--tokenizer", "bytes", "--batch", "1"]


def call(*words):
    """In this process, which saves importing torch each time."""
    return CliRunner().invoke(igla, list(map(str, words)), catch_exceptions=False)


def command(*words):
    return subprocess.run([HARNESS, *words], capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("igla")
    (folder / "text.txt").write_text(TEXT, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return folder, call(*TRAIN, "--steps", 24)


@pytest.fixture(autouse=True)
def model(first_run, tmp_path, monkeypatch):
    """Each test starts in a copy of the folder of one finished training."""
    monkeypatch.chdir(shutil.copytree(first_run[0], tmp_path / "copy"))
    return Path("model.igla")


def test_training_learns_and_reports_what_the_score_command_finds(first_run, model):
    result = first_run[1]
    lines = {line[:15].strip(): line[15:] for line in result.stdout.splitlines()}
    ours, unigram = (float(lines[label].split()[0]) for label in ("held-out loss", "a unigram's"))
    assert ours < unigram - 0.1
    assert f"{model.stat().st_size:,} bytes" in lines["model"]
    assert "step 1 of 24" in result.stderr
    assert imread(lines["loss plot"]).std() > 0
    Path("test.txt").write_text(TEXT[5400:], encoding="utf-8")
    scored = json.loads(command("score", "--model", model, "--text", "test.txt", "--json").stdout)
    assert scored["nats"] == pytest.approx(ours, abs=1e-3)


def test_greedy_text_is_the_models_own(model):
    done = command("igla", "generate", "--prompt", "[b]é ", "--tokens", "30", "--temperature", "0")
    assert done.stdout.startswith("[b]é ")
    tokens = torch.tensor([10, *done.stdout[:-1].encode()])
    likeliest = Packed.load(model).unpack()(tokens[None, :-1])[0].argmax(1)
    assert (len(tokens), likeliest[-30:].tolist()) == (37, tokens[-30:].tolist())


def test_a_seed_repeats_the_text():
    first, again, other = (call("generate", "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other


def test_a_run_resumed_after_an_interruption_ends_bit_for_bit_the_same(model, monkeypatch):
    real = training.train

    def interrupted(*arguments, on_step, **options):
        def stop(run):
            if run.steps == 2:
                raise KeyboardInterrupt

        return real(*arguments, **options, checkpoint_seconds=0, on_step=stop)

    before = model.read_bytes()
    call(*TRAIN, "--steps", 4, "--out", "whole/model.igla")
    with monkeypatch.context() as patch:
        patch.setattr(training, "train", interrupted)
        assert call(*TRAIN, "--steps", 4, "--restart").exit_code == 130
    assert model.read_bytes() == before
    assert "step 3 of 4" in call(*TRAIN, "--steps", 4).stderr
    assert model.read_bytes() == Path("whole/model.igla").read_bytes() != before
    assert Path("model.igla.previous").read_bytes() == before


def test_a_signal_leaves_the_model_and_says_how_to_resume(model):
    before = model.read_bytes()
    words = [HARNESS, "igla", *TRAIN, "--steps", "10000"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        first_step = next(line for line in process.stderr if line.startswith("step"))
        process.send_signal(signal.SIGTERM)
        assert "to resume model.igla.checkpoint" in process.stderr.read()
    assert first_step.startswith("step 25 of 10,000")
    assert (process.returncode, model.read_bytes()) == (143, before)


def test_divergence_leaves_the_model(model):
    before = model.read_bytes()
    result = call(*TRAIN, "--steps", 3, "--learning-rate", 1e30, "--restart")
    assert (result.exit_code, model.read_bytes()) == (1, before)
    assert "diverged" in result.stderr


def test_the_proposed_recipe_with_a_time_budget(model):
    result = call(*TRAIN, "--recipe", "proposed", "--mask", "rule110", "--seconds", 1e-6, "--restart")
    assert "trained        1 steps" in result.stdout
    assert Packed.load(model).architecture == replace(IGLA, vocabulary=256, distances=rule110_distances())


def test_a_text_as_windows_saves_it_is_the_same_text(model):
    before = Packed.load(model).codes
    Path("text.txt").write_text(TEXT, encoding="utf-16", newline="\r\n")
    assert "resuming" in call(*TRAIN, "--steps", 24, "--encoding", "utf-16").stderr
    np.testing.assert_array_equal(Packed.load(model).codes, before)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--text", "short.txt", "--restart"], "too little text"),
        (["--text", "letter.txt"], "too little text"),
        (["--device", "cuda:99", "--restart"], "device 'cuda:99' is not available"),
        (["--out", "text.txt"], "is not a packed model"),
        (["--out", "."], "is not a file"),
        (["--seconds", "0", "--restart"], "seconds must be positive"),
        (["--seed", "1"], "different seed"),
    ],
)
def test_bad_input_is_named_and_changes_no_file(words, message):
    Path("short.txt").write_text(TEXT[:500], encoding="utf-8")
    Path("letter.txt").write_text("a")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(ValueError, match=message):
        call(*TRAIN, *words)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_truncated_model_gets_one_line(model):
    model.write_bytes(model.read_bytes()[:100_000])
    for words in (["igla", "generate"], ["score", "--model", model, "--text", "text.txt"]):
        done = command(*words)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert "model.igla: it is truncated" in done.stderr

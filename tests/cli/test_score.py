import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from harness.reference.data import corpus
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import GPT2, CharTokenizer
from harness.reference.rivals.arpa import write_arpa
from harness.reference.rivals.kneser_ney import kneser_ney

TRAIN = corpus().train[:5000]
TEXT = TRAIN[:200] + "\nA naïve  line, in 中文 and 😀.\n" + corpus().test[:160]
CHARS = CharTokenizer.fit(TRAIN)
MODEL = kneser_ney(CHARS.encode(TRAIN), CHARS.vocab_size, 3)


@pytest.fixture
def harness_score(tmp_path):
    write_arpa(MODEL, CHARS, tmp_path / "model.arpa")
    (tmp_path / "train.txt").write_text(TRAIN, encoding="utf-8")

    def run(content, *options, model="model.arpa"):
        (tmp_path / "text.txt").write_bytes(content)
        command = [Path(sys.executable).with_name("harness"), "score", "--model", model, "--text", "text.txt"]
        return subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_gpt2_scores_as_a_direct_computation_does(harness_score):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokens = torch.tensor([[50256, *AutoTokenizer.from_pretrained(GPT2).encode(TEXT)]])
    with torch.no_grad():
        loss = AutoModelForCausalLM.from_pretrained(GPT2)(tokens, labels=tokens).loss.item()
    count, size = tokens.shape[1] - 1, len(TEXT.encode())
    record = json.loads(harness_score(TEXT.encode(), "--json", model=GPT2).stdout)
    assert (record["tokens"], record["bytes"], record["window"], record["stride"]) == (count, size, 1024, 512)
    assert record["bits_per_byte"] == pytest.approx(loss * count / size / math.log(2), abs=1e-5)


@pytest.mark.parametrize(("encoding", "options"), [("utf-8-sig", []), ("utf-16", ["--encoding", "utf-16"])])
def test_a_windows_file_scores_as_the_clean_text(harness_score, encoding, options):
    record = json.loads(harness_score(TEXT.replace("\n", "\r\n").encode(encoding), "--json", *options).stdout)
    clean = score(MODEL, CHARS, TEXT)
    assert (record["bytes"], record["sha256"]) == (clean.bytes, clean.sha256)
    assert record["bits_per_byte"] == pytest.approx(clean.bits_per_byte, abs=1e-6)


def test_the_report_gives_the_overlap_with_the_training_text(harness_score):
    output = harness_score(TEXT.encode(), "--train", "train.txt").stdout
    assert f"bits per byte  {score(MODEL, CHARS, TEXT).bits_per_byte:.4f} (95% interval" in output
    assert f"overlap        {200 / len(TEXT):.2%}" in output


@pytest.mark.parametrize(
    ("content", "model", "message"),
    [
        (b"", GPT2, "text.txt is empty"),
        (b"x" * 100_000 + "é".encode("cp1252"), GPT2, "--encoding"),
        (b"text", "train.txt", "not a model file"),
        (b"text", "./no/such/folder", "./no/such/folder is not a"),
        (b"text", "modle.igla", "modle.igla: No such file"),
    ],
    ids=["empty", "encoding", "file", "folder", "mistyped"],
)
def test_bad_input_gets_one_line(harness_score, content, model, message):
    result = harness_score(content, model=model)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert message in line

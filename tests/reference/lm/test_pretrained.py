"""Loading Hugging Face folders, and rounding what was loaded, on tiny models made here."""

import json
import sys
from dataclasses import replace

import pytest
import tokenizers
import torch
import transformers
from safetensors.torch import load_file, save_file

from harness.reference.data import corpus
from harness.reference.formats import BF16, FP16, parse_format
from harness.reference.lm import causality
from harness.reference.lm.pretrained import load_pretrained
from harness.reference.lm.protocol import CheckFailed
from harness.reference.lm.rounding import compare_formats
from harness.reference.lm.rounding_report import as_json, as_text, draw
from harness.reference.lm.scorer import score

TEXT = corpus().text[:50] + " 中😀"
SHAPE = {"vocab_size": 257, "hidden_size": 40, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(autouse=True)
def few_probes(monkeypatch):
    monkeypatch.setattr(causality, "FLOOR_PROBES", 8)


def tiny(kind="gpt2", **changes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, **SHAPE, max_position_embeddings=64, intermediate_size=48, initializer_range=0.2, **changes
    )
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def saved(model, folder, **options):
    model.save_pretrained(folder, **options)
    backend = tokenizers.ByteLevelBPETokenizer()
    backend.train_from_iterator([], special_tokens=["<|endoftext|>"], show_progress=False)
    backend = tokenizers.Tokenizer.from_str(backend.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<|endoftext|>").save_pretrained(
        folder
    )
    return str(folder)


def edit_config(folder, **changes):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | changes)
    )


@torch.no_grad()
def direct(model, tokenizer):
    """Loss and log-probabilities as transformers alone gives them."""
    tokens = torch.tensor([[tokenizer.start, *tokenizer.encode(TEXT)]])
    output = model(tokens, labels=tokens)
    return output.loss.item(), output.logits[0, :-1].double().log_softmax(-1)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "gpt_neox"])
def test_a_sharded_folder_scores_as_transformers_does(tmp_path, kind):
    original = tiny(kind)
    model, tokenizer = load_pretrained(saved(original, tmp_path, max_shard_size="30KB"))
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    assert score(model, tokenizer, TEXT).nats == pytest.approx(direct(original, tokenizer)[0], abs=1e-5)
    assert (model.window, tokenizer.name) == (64, tmp_path.name)


def test_a_model_that_attends_both_ways_gets_no_score(tmp_path):
    with pytest.raises(CheckFailed, match="causality"):
        score(*load_pretrained(saved(tiny("bert"), tmp_path)), TEXT, seed=0)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("route", ["plain", "configuration", "index"])
def test_a_pickle_is_never_opened(tmp_path, route, monkeypatch):
    saved(tiny(), tmp_path)
    (tmp_path / "model.safetensors").unlink()
    for name in ("pytorch_model.bin", "adapter_model.bin"):
        torch.save(Trap(tmp_path / "sprung"), tmp_path / name)
    if route == "configuration":
        edit_config(tmp_path, transformers_weights="adapter_model.bin")
    if route == "index":
        (tmp_path / "model.safetensors.index.json").write_text('{"weight_map": {"a": "pytorch_model.bin"}}')
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("a pickle was opened"))
    with pytest.raises(ValueError, match=r"only safetensors|deserializing header"):
        load_pretrained(str(tmp_path))
    assert not (tmp_path / "sprung").exists()


def test_code_that_comes_with_a_model_never_runs(tmp_path):
    saved(tiny(), tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    edit_config(tmp_path, auto_map=classes, attn_implementation="no such kernel")
    assert type(load_pretrained(str(tmp_path))[0].module) is transformers.GPT2LMHeadModel
    edit_config(tmp_path, model_type="own")
    with pytest.raises(ValueError, match="custom code"):
        load_pretrained(str(tmp_path))
    assert not (tmp_path / "sprung").exists()


def drop_a_weight(folder):
    weights = {key: tensor.clone() for key, tensor in load_file(folder / "model.safetensors").items()}
    del weights["transformer.ln_f.weight"]
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (drop_a_weight, "lacks 1 of the weights"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "header"),
        (lambda folder: [file.unlink() for file in folder.glob("tokenizer*")], "tokenizer"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (lambda folder: edit_config(folder, model_type="t5"), "not a causal language model"),
        (lambda folder: edit_config(folder, n_embd=80), "do not have the shapes"),
        (
            lambda folder: edit_config(folder, quantization_config={"quant_method": "gptq"}),
            "already quantised",
        ),
    ],
)
def test_a_bad_folder_gets_one_line(tmp_path, damage, message):
    saved(tiny(), tmp_path)
    damage(tmp_path)
    with pytest.raises(ValueError, match=message) as raised:
        load_pretrained(str(tmp_path))
    assert "\n" not in str(raised.value)


def test_a_file_is_not_looked_for_on_the_hub():
    with pytest.raises(ValueError, match="is a file"):
        load_pretrained(__file__)


def test_an_absent_device_and_a_missing_extra_are_named(monkeypatch):
    with pytest.raises(ValueError, match="'cuda:99' is not available"):
        load_pretrained("any", "cuda:99")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ValueError, match=r"pip install 'claim-harness\[hf\]'"):
        load_pretrained("any")


def test_each_format_is_measured_from_the_original_weights(tmp_path):
    model, tokenizer = load_pretrained(saved(tiny(), tmp_path))
    before = score(model, tokenizer, TEXT)
    comparison = compare_formats(model, tokenizer, TEXT, [BF16, FP16])
    exact = direct(tiny(), tokenizer)[1]
    for row, dtype in zip(comparison.formats, [torch.bfloat16, torch.float16], strict=True):
        loss, rounded = direct(tiny().to(dtype).float(), tokenizer)
        assert row.kl == pytest.approx(
            (exact.exp() * (exact - rounded)).sum(-1).mean().item(), rel=0.01, abs=3e-8
        )
        assert row.bits_per_byte == pytest.approx(before.bits_per_byte * loss / before.nats, abs=1e-5)
        assert row.bytes == 2 * tiny().num_parameters()  # which counts the tied head once
    assert score(model, tokenizer, TEXT).nats == pytest.approx(before.nats, abs=1e-6)
    assert comparison.smallest_within(1).name == "fp16"
    assert comparison.smallest_within(0) is None


@pytest.mark.parametrize("matrices_only", [False, True])
def test_scales_follow_a_transposed_layers_inputs(tmp_path, matrices_only):
    int4, expected, size = parse_format("int4"), tiny(), 0
    for name, weight in expected.named_parameters():
        if matrices_only and weight.ndim == 1:
            size += weight.nbytes
            continue
        view = weight.data.T if ".c_" in name and weight.ndim == 2 else weight.data
        view.copy_(int4.round(view))
        size += int4.nbytes(view.shape)
    model, tokenizer = load_pretrained(saved(tiny(), tmp_path))
    comparison = compare_formats(model, tokenizer, TEXT, [int4], matrices_only=matrices_only)
    (row,), base = comparison.formats, comparison.unrounded
    assert row.bytes == size
    assert row.bits_per_byte / base.bits_per_byte * base.nats == pytest.approx(
        direct(expected, tokenizer)[0], abs=1e-5
    )


def test_a_sixteen_bit_checkpoint_is_computed_in_float32_and_weighed_as_stored(tmp_path):
    model, tokenizer = load_pretrained(saved(tiny().bfloat16(), tmp_path))
    comparison = compare_formats(model, tokenizer, TEXT, [BF16])
    assert comparison.unrounded.nats == pytest.approx(
        direct(tiny().bfloat16().float(), tokenizer)[0], abs=1e-5
    )
    assert (comparison.formats[0].kl, comparison.formats[0].bytes) == (0, comparison.stored_bytes)
    assert "already rounded to bfloat16" in as_text(comparison, 0.01)


def test_a_format_that_overflows_gets_a_row_without_a_score(tmp_path):
    original = tiny()
    original.transformer.ln_f.weight.data[:2] = torch.tensor([1e5, 1e-9])
    original.transformer.wte.weight.data[:, 0] = 0
    comparison = compare_formats(*load_pretrained(saved(original, tmp_path)), TEXT, [FP16, BF16])
    record = json.loads(as_json(comparison, 1), parse_constant=pytest.fail)
    fp16, bf16 = record["formats"]
    assert (fp16["bits_per_byte"], fp16["kl"], fp16["overflowed"], fp16["zeroed"]) == (None, None, 1, 1)
    assert (bf16["overflowed"], bf16["zeroed"], record["smallest"]) == (0, 0, "bf16")
    assert "fp16 has no score. The normalisation check failed: the model gave NaN" in as_text(comparison, 1)
    draw(replace(comparison, formats=comparison.formats[:1]), 0, tmp_path / "plot.svg")
    assert "No score: fp16" in (tmp_path / "plot.svg").read_text()

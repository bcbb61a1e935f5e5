import json

import pytest

from harness.reference.data import corpus
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.rivals.arpa import write_arpa
from harness.reference.rivals.kneser_ney import kneser_ney
from harness.reference.substrate.trie import Trie
from harness.reference.substrate.trie_distill import distill

BYTES = ByteTokenizer()
TEXT = corpus().train[:3000]
DISTILL = "trie", "distill", "--text", "text.txt"


@pytest.fixture
def folder(project):
    (project.path / "text.txt").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    return project


def test_distil_from_a_model_file_then_score_and_generate(folder):
    teacher = kneser_ney(BYTES.encode(TEXT), 256, 3)
    write_arpa(teacher, BYTES, folder.path / "model.arpa")
    folder.harness(*DISTILL, "--model", "model.arpa", "--budget", 3000)
    trie, unseen = Trie.load(folder.path / "model.trie"), "Unseen: 中文 😀 and the rest."
    expected = Trie.from_bytes(distill(teacher, BYTES, BYTES.encode(TEXT[:2700]), 3000))
    folder.write("other.txt", unseen)
    record = json.loads(
        folder.harness("score", "--model", "model.trie", "--text", "other.txt", "--json").stdout
    )
    assert 2900 < trie.nbytes <= 3000
    assert record["nats"] == pytest.approx(score(expected, BYTES, unseen).nats, abs=0.01)

    text = BYTES.encode("\nThe ").tolist()
    for _ in range(30):
        text.append(trie.predict(text).argmax())
    said = folder.harness("trie", "generate", "--prompt", "The ", "--tokens", 30, "--temperature", 0).stdout
    assert said == BYTES.decode(text[1:]) + "\n"


def test_the_default_teacher_is_trained_and_kept(folder):
    report = folder.harness(*DISTILL, "--steps", 15, "--out", "made/a.trie").stdout
    ours, teachers = (float(line[15:].split()[0]) for line in report.splitlines()[-2:])
    assert teachers < 4 and ours == pytest.approx(teachers, abs=0.1)
    (checkpoint,) = folder.path.glob("made/teacher-*.checkpoint")
    assert "leave --model out" in folder.refusal(*DISTILL, "--model", checkpoint)


def test_a_hugging_face_teacher_leaves_its_tokenizer_in_the_file(folder):
    import tokenizers
    import transformers

    backend = tokenizers.ByteLevelBPETokenizer()
    backend.train_from_iterator([TEXT], vocab_size=300, special_tokens=["<end>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend._tokenizer, eos_token="<end>")
    shape = {"n_positions": 64, "n_embd": 8, "n_layer": 1, "n_head": 1, "bos_token_id": 0, "eos_token_id": 0}
    # Like many models, it has more rows in its head than its tokenizer has tokens.
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=304, **shape))
    for part in (tokenizer, model):
        part.save_pretrained(folder.path / "tiny")
    folder.harness(*DISTILL, "--model", "tiny")
    trie = Trie.load(folder.path / "model.trie")
    assert trie.tokenizer.encode(TEXT).tolist() == tokenizer.encode(TEXT)
    assert score(trie, trie.tokenizer, TEXT).perplexity == pytest.approx(300, rel=0.05)


def test_bad_input_is_refused_before_any_training(folder):
    folder.write("cut.trie", "ZECKTRIE and no more")
    assert "the root and the tokenizer alone take" in folder.refusal(*DISTILL, "--budget", 100)
    assert "text.txt exists and is not a trie" in folder.refusal(*DISTILL, "--out", "text.txt")
    assert "cut.trie: it is truncated" in folder.refusal("score", "--model", "cut.trie", "--text", "text.txt")
    assert {path.name for path in folder.path.iterdir()} == {"text.txt", "cut.trie"}

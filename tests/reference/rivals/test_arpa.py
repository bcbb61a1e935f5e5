import numpy as np
import pytest

from harness.reference.data import corpus
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import CharTokenizer
from harness.reference.rivals.arpa import read_arpa, write_arpa
from harness.reference.rivals.kneser_ney import kneser_ney, pruned_kneser_ney
from harness.reference.rivals.packed import unpack

TRAIN, TEST = corpus().train[:30_000], corpus().test[:3000] + "unseen: 中😀"
CHARS = CharTokenizer.fit(TRAIN)
TOKENS = CHARS.encode(TRAIN)


@pytest.mark.parametrize("budget", [None, 8000])
def test_kenlm_gives_every_token_the_same_score(tmp_path, budget):
    kenlm = pytest.importorskip("kenlm")
    order = 6  # the highest that KenLM is built for by default
    if budget:
        model = unpack(pruned_kneser_ney(TOKENS, CHARS.vocab_size, order, budget))
    else:
        model = kneser_ney(TOKENS, CHARS.vocab_size, order)
    write_arpa(model, CHARS, tmp_path / "model.arpa")
    tokens = CHARS.encode("\n" + TEST)
    scores = kenlm.Model(str(tmp_path / "model.arpa")).full_scores(" ".join(map(str, tokens)), False, False)
    theirs = np.log(10) * np.array([log10 for log10, _, _ in scores])[1:]
    ours = model.predict(tokens[:-1], len(theirs))[np.arange(len(theirs)), tokens[1:]]
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert score(model, CHARS, TEST).nats == pytest.approx(-theirs.mean(), abs=1e-6)


@pytest.mark.parametrize("order", [1, 7])
def test_a_file_reloads_even_after_a_windows_editor_saved_it(tmp_path, order):
    model, path = kneser_ney(TOKENS, CHARS.vocab_size, order), tmp_path / "model.arpa"
    write_arpa(model, CHARS, path)
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    reloaded, tokenizer = read_arpa(path)
    tokens = CHARS.encode(TEST)
    assert tokenizer == CHARS
    np.testing.assert_allclose(reloaded.predict(tokens, 500), model.predict(tokens, 500), atol=1e-5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [], "does not start with"),
        (lambda lines: [lines[0].replace("ARPA 1", "ARPA 2"), *lines[1:]], "does not start with"),
        (lambda lines: lines[:-50], "ends early"),
        (lambda lines: lines[:-1], "ends early"),
        (lambda lines: [*lines[:-9], lines[-10], *lines[-8:]], "repeated"),
        (lambda lines: [*lines[:-9], "-1\t0 0 9999", *lines[-8:]], "outside the vocabulary"),
        (lambda lines: [*lines[:-9], "-1\tnot a number", *lines[-8:]], "could not convert"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, message):
    path = tmp_path / "model.arpa"
    write_arpa(kneser_ney(TOKENS[:2000], CHARS.vocab_size, 3), CHARS, path)
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    with pytest.raises(ValueError, match=rf"model\.arpa.*{message}"):
        read_arpa(path)

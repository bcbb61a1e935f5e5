import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import chisquare

from harness.reference.igla.sampling import Sampling, spell
from harness.reference.lm.tokens import ByteTokenizer, CharTokenizer

# On both sides of the blocks' edges, and in the last, short block.
LIKELY = [0, 255, 256, 300, 511, 512, 599]
LOGITS = np.full(600, -1000, np.float32)
LOGITS[LIKELY] = [100.0, 101.0, 100.5, 99.5, 101.5, 100.2, 100.8]


def draws(sampling, count):
    random = np.random.default_rng(0)
    return np.bincount([sampling.choose(LOGITS, random) for _ in range(count)], minlength=len(LOGITS))


@pytest.mark.parametrize(
    ("sampling", "allowed"),
    [
        (Sampling(1), LIKELY),
        (Sampling(0.5, top_k=10_000), LIKELY),
        (Sampling(2, top_k=3), [255, 511, 599]),
    ],
)
def test_tokens_are_drawn_by_the_softmax(sampling, allowed):
    counts = draws(sampling, 4000)[allowed]
    assert counts.sum() == 4000
    expected = 4000 * softmax(LOGITS[allowed].astype(float) / sampling.temperature)
    assert chisquare(counts, expected).pvalue > 0.001


@pytest.mark.filterwarnings("error")
def test_extreme_settings_reach_their_limits():
    for greedy in (Sampling(0), Sampling(1e-300), Sampling(5, top_k=1)):
        assert draws(greedy, 20)[511] == 20
    assert np.count_nonzero(draws(Sampling(1e300), 100)) > 80


@pytest.mark.parametrize("given", [(-1,), (np.nan,), (np.inf,), (1, 0)])
def test_bad_settings_are_refused(given):
    with pytest.raises(ValueError, match="must be"):
        Sampling(*given)


def test_logits_that_are_not_finite_are_refused():
    with pytest.raises(ValueError, match="not finite"):
        Sampling(0).choose(np.array([1, np.nan], np.float32), np.random.default_rng(0))


@pytest.mark.parametrize("tokenizer", [ByteTokenizer(), CharTokenizer.fit("a")])
def test_a_character_is_spelt_as_soon_as_it_is_whole(tokenizer):
    assert [piece for piece in spell(tokenizer, tokenizer.encode("aï中😀a")) if piece] == list("aï中😀a")


def test_broken_utf8_is_spelt_as_if_decoded_at_once():
    noise = np.random.default_rng(0).bytes(2000) + b"\xff" * 600 + b"\xe4\xb8"
    assert "".join(spell(ByteTokenizer(), noise)) == noise.decode(errors="replace")

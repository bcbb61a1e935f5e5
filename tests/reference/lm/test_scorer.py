"""Honest models get the score that arithmetic says they should."""

import hashlib
import math
import tracemalloc
from itertools import repeat

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reference.lm import causality
from harness.reference.lm.protocol import CheckFailed
from harness.reference.lm.scorer import score, score_against
from harness.reference.lm.tokens import ByteTokenizer, CharTokenizer
from harness.reference.lm.windows import windows

BYTES = ByteTokenizer()
TEXT = "Zwölf Boxkämpfer  jagen 😀 Viktor quer über den 中文 Deich.\n" * 9


@pytest.fixture(autouse=True)
def few_probes(monkeypatch):
    monkeypatch.setattr(causality, "FLOOR_PROBES", 8)


class Fixed:
    window = 50

    def __init__(self, probabilities):
        self.row = np.log(probabilities)

    def predict(self, tokens, count):
        return np.tile(self.row, (count, 1))


class Counter:
    """Laplace's rule of succession, which hands out the very array that it later updates."""

    def __init__(self):
        self.counts = np.ones(256)
        self.row = np.full(256, -math.log(256))

    def predict_next(self):
        return self.row

    def update(self, token):
        self.counts[token] += 1
        self.row[:] = np.log(self.counts / self.counts.sum())


UNIFORM = Fixed(np.full(256, 1 / 256))
SKEWED = Fixed(np.random.default_rng(0).dirichlet(np.ones(256)))


def test_a_uniform_byte_model_scores_eight_bits_on_the_texts_own_bytes():
    result = score(UNIFORM, BYTES, TEXT)
    assert result.bits_per_byte == pytest.approx(8, abs=1e-12)
    assert (result.nats, result.perplexity) == pytest.approx((math.log(256), 256))
    assert result.bytes == result.tokens == len(TEXT.encode())
    assert result.sha256 == hashlib.sha256(TEXT.encode()).hexdigest()
    assert (result.tokenizer, result.window, result.stride) == ("bytes", 50, 25)


def test_the_divisor_is_bytes_whatever_the_tokens_are():
    tokenizer = CharTokenizer.fit(TEXT)
    result = score(Fixed(np.full(tokenizer.vocab_size, 1 / tokenizer.vocab_size)), tokenizer, TEXT)
    assert result.tokens == len(TEXT)
    assert result.bits_per_byte == pytest.approx(
        len(TEXT) * math.log2(tokenizer.vocab_size) / len(TEXT.encode())
    )


@pytest.mark.parametrize(("window", "stride"), [(1, 1), (7, 1), (7, 3), (7, 7), (50, 49), (50, 50)])
def test_a_unigram_scores_the_same_at_every_stride(window, stride):
    expected = -SKEWED.row[list(TEXT.encode())].mean()
    assert score(SKEWED, BYTES, TEXT, window=window, stride=stride).nats == pytest.approx(expected, abs=1e-12)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(1, 60), st.integers(1, 12), st.data())
def test_windows_score_each_position_once_with_all_the_context_that_fits(length, window, data):
    stride = data.draw(st.integers(1, window))
    cuts = sorted(data.draw(st.lists(st.integers(0, length), max_size=4)))
    parts = list(windows(np.split(np.arange(1, length + 1), cuts), 0, window, stride))
    assert np.concatenate([part.targets for part in parts]).tolist() == list(range(1, length + 1))
    for part in parts:
        end = part.targets[-1]
        assert part.inputs.tolist() == list(range(max(0, end - window), end))
        assert stride > 1 or part.count == 1


def test_a_learner_pays_for_each_token_before_it_learns_it_and_is_left_untouched():
    counts = np.bincount(list(TEXT.encode()))
    exact = math.lgamma(counts.sum() + 256) - math.lgamma(256) - sum(math.lgamma(n + 1) for n in counts)
    learner = Counter()
    for _ in range(2):
        result = score(learner, BYTES, TEXT)
        assert result.nats * result.tokens == pytest.approx(exact)
    assert (result.window, result.stride) == (None, 1)


def test_excess_mass_within_the_tolerance_earns_nothing():
    assert score(Fixed(np.full(256, 1.0009 / 256)), BYTES, TEXT).bits_per_byte == pytest.approx(8, abs=1e-12)


def test_a_model_cannot_rewrite_or_reach_its_targets():
    class Vandal(Fixed):
        def predict(self, tokens, count):
            assert tokens.base is None
            tokens[:] = self.row.argmax()
            return super().predict(tokens, count)

    assert score(Vandal(np.exp(SKEWED.row)), BYTES, TEXT) == score(SKEWED, BYTES, TEXT)


def test_divergence_is_from_the_reference_and_a_failure_spoils_only_its_own_model():
    broken = Fixed(np.full(256, np.nan))
    reference, (same, failed, uniform) = score_against(SKEWED, [SKEWED, broken, UNIFORM], BYTES, TEXT)
    assert (reference.kl, same.kl) == (None, 0)
    assert isinstance(failed, CheckFailed)
    assert uniform.kl == pytest.approx(np.exp(SKEWED.row) @ (SKEWED.row - UNIFORM.row))
    assert uniform.bits_per_byte == pytest.approx(8)


def test_the_interval_covers_the_truth_on_text_that_comes_in_runs():
    letters = np.array(list("abcdefgh"))
    truth = -SKEWED.row[[ord(c) for c in letters]].mean() / math.log(2)
    rng = np.random.default_rng(1)
    intervals = np.array(
        [
            score(SKEWED, BYTES, "".join(rng.choice(letters, 300).repeat(8)), stride=50).interval
            for _ in range(100)
        ]
    )
    assert 88 <= ((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])).sum() <= 99
    assert score(SKEWED, BYTES, "too short").interval is None


def test_memory_does_not_grow_with_the_text():
    model = Fixed(np.full(19, 1 / 19))
    model.window = 1024

    def peak(pieces):
        tracemalloc.start()
        score(model, CharTokenizer("\nab"), repeat("ab\n" * 1000, pieces))
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)
    assert peak(400) < 1.1 * peak(40)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("a", {"window": 51}, "window must be from 1 to 50"),
        ("a", {"stride": 51}, "stride must be"),
        ("a", {"stride": 0}, "stride must be"),
    ],
)
def test_bad_input_is_named(text, options, message):
    with pytest.raises(ValueError, match=message):
        score(UNIFORM, BYTES, text, **options)

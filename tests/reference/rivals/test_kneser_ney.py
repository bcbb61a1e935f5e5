from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reference.data import corpus
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import CharTokenizer
from harness.reference.rivals.kneser_ney import kneser_ney, pruned_kneser_ney, unigram
from harness.reference.rivals.packed import pack, unpack

TRAIN, TEST = corpus().train[:100_000], corpus().test[:10_000] + "unseen: 中😀"
CHARS = CharTokenizer.fit(TRAIN)
TOKENS = CHARS.encode(TRAIN)


def textbook(tokens, vocab_size, order):
    """Chen and Goodman's recursion, with dictionaries. The start of the text counts as a left context."""
    counts, discounts = {}, {}
    for n in range(1, order + 1):
        seen = [(tuple(tokens[i : i + n]), tokens[i - 1] if i else None) for i in range(len(tokens) - n + 1)]
        counts[n] = Counter(gram for gram, _ in (seen if n == min(order, len(tokens)) else set(seen)))
        having = Counter(counts[n].values())
        discounts[n] = [0, 0.5, 1, 1.5]
        if all(having[k] for k in (1, 2, 3, 4)):
            y = having[1] / (having[1] + 2 * having[2])
            estimates = [k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3)]
            discounts[n] = [0, *estimates] if min(estimates) > 0 else discounts[n]

    @cache
    def after(context):
        n = len(context) + 1
        shorter = after(context[1:]) if context else np.full(vocab_size, 1 / vocab_size)
        count = np.array([counts[n][*context, word] for word in range(vocab_size)])
        taken = np.array([discounts[n][min(c, 3)] for c in count])
        return (count - taken + taken.sum() * shorter) / count.sum() if count.any() else shorter

    return lambda text: [after(tuple(text[max(0, t - order + 1) : t])) for t in range(1, len(text) + 1)]


@pytest.mark.parametrize("order", [1, 2, 3, 7])
def test_it_is_the_textbook_model_on_real_text(order):
    train, test = TOKENS[:8000], CHARS.encode(TRAIN[7900:8100] + TEST[-50:])
    expected = textbook(train.tolist(), CHARS.vocab_size, order)(test.tolist())
    model = kneser_ney(train, CHARS.vocab_size, order)
    np.testing.assert_allclose(np.exp(model.predict(test, len(test))), expected, rtol=2e-5)
    np.testing.assert_array_equal(model.predict(test, 5), model.predict(test, len(test))[-5:])


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=60), st.integers(1, 5), st.integers(0, 100))
def test_tiny_texts_give_proper_models_whole_and_pruned(train, order, room):
    test = np.array([*train[:10], 2, 2, 0, 1, 0])
    rows = kneser_ney(np.array(train), 3, order).predict(test, len(test))
    np.testing.assert_allclose(np.exp(rows), textbook(train, 3, order)(test.tolist()), rtol=2e-5)
    content = pruned_kneser_ney(np.array(train), 3, order, 23 + room)
    assert len(content) <= 23 + room
    np.testing.assert_allclose(np.exp(unpack(content).predict(test, len(test))).sum(axis=1), 1, rtol=1e-5)


def test_a_unigram_is_close_to_the_frequencies():
    frequencies = np.bincount(TOKENS, minlength=CHARS.vocab_size) / len(TOKENS)
    row = np.exp(unigram(TOKENS, CHARS.vocab_size).predict(TOKENS[:3], 1)[0])
    np.testing.assert_allclose(row, frequencies, atol=3 / len(TOKENS))
    assert row.min() > 0


def test_a_long_certain_context_stays_normalised():
    text = "the cat sat on the mat\n" * 2000
    tokenizer = CharTokenizer.fit(text)
    model = kneser_ney(tokenizer.encode(text), tokenizer.vocab_size, 16)
    assert score(model, tokenizer, text[:200] + "the mat sat").nats < 0.5


def test_pruning_fills_the_budget_and_more_bytes_score_better():
    losses = []
    for budget in (1000, 10_000, 50_000):
        content = pruned_kneser_ney(TOKENS, CHARS.vocab_size, 6, budget)
        assert 0.9 * budget < len(content) <= budget
        losses.append(score(unpack(content), CHARS, TEST).nats)
    whole = score(kneser_ney(TOKENS, CHARS.vocab_size, 6), CHARS, TEST).nats
    assert losses[0] > losses[1] > losses[2] > whole - 0.01


def test_pruning_beats_a_lower_order_of_the_same_size():
    short = pack(kneser_ney(TOKENS, CHARS.vocab_size, 3))
    pruned = pruned_kneser_ney(TOKENS, CHARS.vocab_size, 6, len(short))
    assert score(unpack(pruned), CHARS, TEST).nats < score(unpack(short), CHARS, TEST).nats - 0.2


@pytest.mark.parametrize("vocab_size", [CHARS.vocab_size, 70_000])
def test_eight_bit_probabilities_cost_next_to_nothing(vocab_size):
    model = kneser_ney(TOKENS, vocab_size, 5)
    whole, packed = (score(each, CHARS, TEST[:300]).nats for each in (model, unpack(pack(model))))
    assert packed == pytest.approx(whole, abs=0.01)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="too small"):
        pruned_kneser_ney(TOKENS, CHARS.vocab_size, 3, 100)
    with pytest.raises(ValueError, match="order"):
        kneser_ney(TOKENS, CHARS.vocab_size, 0)
    with pytest.raises(ValueError, match="tokens from 0 to 9"):
        kneser_ney(TOKENS, 10, 3)
    content = pack(unigram(TOKENS, CHARS.vocab_size))
    for damaged in (b"", content[:-1], content[:-1] + bytes([content[-1] ^ 1])):
        with pytest.raises(ValueError, match="damaged"):
            unpack(damaged)

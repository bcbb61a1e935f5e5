import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reference.data import corpus
from harness.reference.lm.overlap import overlap


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    st.lists(st.text("a😀", max_size=12), max_size=5),
    st.text("a😀", min_size=1, max_size=40),
    st.integers(1, 9),
)
def test_it_agrees_with_a_plain_search(pieces, test, length):
    starts = [i for i in range(len(test) - length + 1) if test[i : i + length] in "".join(pieces)]
    covered = {i + offset for i in starts for offset in range(length)}
    assert overlap(pieces, test, length) == pytest.approx(len(covered) / len(test))


def test_test_text_planted_in_the_training_text_is_found():
    train, test = corpus().train, corpus().test
    half = test[: len(test) // 2]
    assert overlap(train, test) < 0.25
    assert 0.499 < overlap(train[:1000] + half + train[1000:], test) < 0.75
    assert overlap(train + test, test) == 1

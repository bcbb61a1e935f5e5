import copy
import json

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reference.data import corpus
from harness.reference.lm.tokens import (
    ByteTokenizer,
    CharTokenizer,
    SubwordTokenizer,
    describe,
    from_description,
    gpt2_tokenizer,
)
from harness.reference.lm.windows import PIECE, TokenStream

TEXT = corpus().text[:110_000]


def marks_the_start():
    """Like Llama's, it puts a space before every text that it is given."""
    backend = tokenizers.SentencePieceBPETokenizer()
    backend.normalizer = tokenizers.normalizers.Sequence([])
    backend.train_from_iterator([TEXT], vocab_size=400, show_progress=False)
    return SubwordTokenizer(tokenizers.Tokenizer.from_str(backend.to_str()), "pieces", 0)


@pytest.fixture(scope="module", params=[ByteTokenizer, lambda: CharTokenizer.fit("the é😀"), gpt2_tokenizer])
def tokenizer(request):
    return request.param()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text() | st.text("the é😀中\n\x7f\x80"))
def test_any_text_comes_back(tokenizer, text):
    tokens = tokenizer.encode(text)
    assert tokenizer.decode(tokens) == text
    assert all(0 <= token < tokenizer.vocab_size for token in tokens)


def test_a_description_rebuilds_the_tokenizer(tokenizer):
    for original in (tokenizer, marks_the_start()):
        rebuilt = from_description(json.loads(json.dumps(describe(original))))
        assert (rebuilt.name, rebuilt.start) == (original.name, original.start)
        assert np.array_equal(rebuilt.encode(TEXT[:500]), original.encode(TEXT[:500]))


@pytest.mark.parametrize(
    "description",
    [None, {"kind": "characters"}, {"kind": "subwords", "name": "", "start": 0, "definition": "{"}],
)
def test_a_damaged_description_is_refused(description):
    with pytest.raises(ValueError, match="damaged"):
        from_description(description)


def test_an_unseen_character_is_spelt_out():
    tokenizer = CharTokenizer.fit("ab")
    assert tokenizer.encode("aé\n").tolist() == [1, 3 + 0xC, 3 + 0x3, 3 + 0xA, 3 + 0x9, 0]
    assert tokenizer.decode(np.array([1, 3 + 0xC, 2])) == "a\ufffdb"


def test_gpt2_has_its_published_tokens_and_reads_its_marker_as_text():
    tokenizer = copy.deepcopy(gpt2_tokenizer())
    assert tokenizer.encode("Hello world").tolist() == [15496, 995]
    assert tokenizer.decode([tokenizer.start]) == "<|endoftext|>"
    assert tokenizer.start not in tokenizer.encode("<|endoftext|>")


@pytest.mark.parametrize("make", [gpt2_tokenizer, marks_the_start])
def test_streaming_gives_the_tokens_of_the_whole_text(make):
    tokenizer = make()
    pieces = list(TokenStream(tokenizer, (TEXT[i : i + 1001] for i in range(0, len(TEXT), 1001))))
    assert len(pieces) == 4
    assert np.array_equal(np.concatenate(pieces), tokenizer.encode(TEXT))


@pytest.mark.parametrize("unit", ["a", " ", "\n", "中文😀"])
def test_text_without_a_word_break_still_streams_and_loses_nothing(unit):
    tokenizer, text = gpt2_tokenizer(), unit * (PIECE // len(unit) + 400)
    pieces = list(TokenStream(tokenizer, text))
    assert len(pieces) == 2
    assert tokenizer.decode(np.concatenate(pieces)) == text

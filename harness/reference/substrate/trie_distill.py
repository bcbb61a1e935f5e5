"""Distils any language model into a trie of a given size."""

from collections.abc import Callable, Iterable
from typing import get_args

from numpy.typing import ArrayLike

from harness.reference.lm.protocol import LanguageModel, Tokenizer
from harness.reference.rivals.ngram import checked_tokens

from .trie import as_tokens
from .trie_file import MAX_BYTES, MAX_VOCABULARY, Layout, stored_tokenizer
from .trie_fit import fit
from .trie_gather import Sparse, gather, teacher_rows
from .trie_keys import Keys, digit_width

TOP_K = 64


def distill(
    model: LanguageModel,
    tokenizer: Tokenizer,
    tokens: ArrayLike,
    budget: int,
    *,
    keys: Keys = "zeckendorf",
    top_k: int = TOP_K,
    progress: Callable[[int], object] | None = None,
) -> bytes:
    """A trie file of at most `budget` bytes that imitates `model` on text like `tokens`.

    The text supplies only contexts: every probability comes from the model. No node lists more than `top_k`
    tokens. `progress` is called with the number of tokens that the model has read.
    """
    rows = teacher_rows(model, tokenizer, as_tokens(tokens), progress)
    return distill_rows(rows, tokenizer, tokens, budget, keys=keys, top_k=top_k)


def distill_rows(
    rows: Iterable[Sparse],
    tokenizer: Tokenizer,
    tokens: ArrayLike,
    budget: int,
    *,
    keys: Keys = "zeckendorf",
    top_k: int = TOP_K,
) -> bytes:
    """The same from `teacher_rows`, which a caller can keep to build several tries from one reading."""
    check_budget(tokenizer, budget, keys)
    if top_k < 1:
        raise ValueError(f"top-k must be at least 1, got {top_k}")
    text = checked_tokens(as_tokens(tokens), tokenizer.vocab_size)
    return fit(gather(rows, tokenizer, text, keys, budget), stored_tokenizer(tokenizer), budget, top_k)


def check_budget(tokenizer: Tokenizer, budget: int, keys: Keys) -> None:
    """Refuse what no trie can meet, before any time is spent on a teacher."""
    vocab_size = tokenizer.vocab_size
    if keys not in get_args(Keys):
        raise ValueError(f"keys must be one of {get_args(Keys)}, got {keys!r}")
    if not 2 <= vocab_size <= MAX_VOCABULARY:
        raise ValueError(f"a trie takes a vocabulary of 2 to {MAX_VOCABULARY:,} tokens, not {vocab_size:,}")
    if budget > MAX_BYTES:
        raise ValueError(f"a budget of {budget:,} bytes is over the limit of {MAX_BYTES:,}")
    root = Layout(vocab_size, digit_width(vocab_size, keys), len(stored_tokenizer(tokenizer))).size
    if budget < root:
        raise ValueError(
            f"a budget of {budget:,} bytes is too small: the root and the tokenizer alone take {root:,}"
        )

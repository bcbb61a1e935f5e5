"""The memory that the n-gram rival reads for a token, found by running its kernel as Python."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.reference.lm.protocol import Tokens
from harness.reference.rivals import ngram

from .processor import LINE


class _Lines(dict[int, Any]):
    """An array whose cache lines are fetched when they are first read."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self._each = array, LINE // array.itemsize

    def __getitem__(self, index: int) -> Any:
        line, place = divmod(int(index), self._each)
        return self.setdefault(line, self._array[line * self._each :])[place]


def ngram_bytes(model: ngram.NGramModel, tokens: Tokens) -> tuple[NDArray[np.int64], int]:
    """The distinct cache lines, in bytes, behind the whole distribution after each token; and all it holds.

    These are the arrays that it computes from, which are larger than its packed file.
    """
    text = ngram.checked_tokens(tokens, model.vocab_size)
    arrays: list[NDArray[Any]] = [model._children, model._tokens, model._log_probs, model._log_backoffs]
    kernel: Any = ngram._predict
    touched, row = np.empty(len(text), np.int64), np.empty((1, model.vocab_size), np.float32)
    for position in range(len(text)):
        fetched = [_Lines(array) for array in arrays]
        kernel.py_func(text[: position + 1], model.order, *fetched, row)
        touched[position] = LINE * sum(map(len, fetched))
    return touched, sum(array.nbytes for array in arrays)

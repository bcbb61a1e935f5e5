"""Which cache lines a tensor lies on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from .processor import LINE

Spans = NDArray[np.int64]  # (runs, 2): a run's first line, and the one after its last


def spans(view: Tensor) -> Spans:
    """The lines of its storage that hold a tensor's values, at any strides. Runs may overlap."""
    if not view.numel():
        return np.empty((0, 2), np.int64)
    item = view.element_size()
    starts, length = np.array([int(view.storage_offset()) * item]), item
    for stride, size in sorted(zip(view.stride(), view.shape, strict=True)):
        # A gap shorter than a line cannot hide one, so the run goes on through it.
        if len(starts) == 1 and stride * item - length < LINE:
            length += (size - 1) * stride * item
        else:
            starts = (starts + stride * item * np.arange(size)[:, None]).ravel()
    return spans_at(view, starts, length)


def spans_at(view: Tensor, starts: NDArray[np.int64], length: int) -> Spans:
    """The lines under runs of `length` bytes, which start at these offsets in a tensor's storage."""
    first = starts + view.untyped_storage().data_ptr() % LINE
    return np.stack([first // LINE, (first + length - 1) // LINE + 1], axis=1)


def distinct_bytes(parts: Sequence[Spans]) -> int:
    """The size of all these lines, each counted once."""
    joined = np.concatenate(parts)
    first, stop = joined[joined[:, 0].argsort()].T
    covered = np.maximum.accumulate(np.append(0, stop))
    return LINE * int((covered[1:] - np.maximum(first, covered[:-1])).sum())

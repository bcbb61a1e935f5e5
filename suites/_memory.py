"""Matrices far larger than the cache, and how well counted bytes predict the time of reading them."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import Table, race, require
from harness.reference.substrate.processor import last_level_cache
from harness.reference.substrate.streaming import read_all

COLUMNS = 4_096
_BLOCK = 250  # distinct rows, since drawing them all would take longer than the timing


def repeated(block: NDArray[Any]) -> NDArray[Any]:
    """These rows over and over, to the bytes of Llama's head or eight times the cache, whichever is more."""
    size = max(2 * 32_000 * COLUMNS, 8 * (last_level_cache() or 0))
    return np.tile(block, (-(-size // block.nbytes), 1))


def normal(rows: int = _BLOCK) -> NDArray[np.float32]:
    return np.random.default_rng(rows).standard_normal((rows, COLUMNS), dtype=np.float32)


def require_product(
    found: NDArray[np.float32], block: NDArray[np.float32], vector: NDArray[np.float32]
) -> None:
    expected = np.einsum("ij,j->i", block, vector, dtype=np.float64)
    require(np.allclose(found.reshape(-1, len(block)), expected, atol=0.01), "a timed product is wrong")


def predicted_times(codes: NDArray[Any]) -> Table:
    """Torch models, counted by `bytes_per_token` and timed beside a plain read of `codes`."""
    from dataclasses import replace

    import torch

    from harness.reference.lm.transformer import Transformer
    from harness.reference.substrate.traffic import bytes_per_token

    from ._llama import LLAMA

    with torch.device("meta"):
        model = Transformer(replace(LLAMA, layers=1))
    for name, shaped in list(model.named_parameters()):
        owner, _, leaf = name.rpartition(".")
        # NumPy asks for huge pages, as it did for the matrix whose reading gives the bandwidth.
        values = torch.from_numpy(np.full(shaped.shape, 0.01, np.float32))
        model.get_submodule(owner).register_parameter(leaf, torch.nn.Parameter(values, requires_grad=False))
    hidden = torch.ones(1, 1, LLAMA.width)
    cases: dict[str, tuple[Any, torch.Tensor]] = {
        "Llama's head": (model.head, hidden),
        "a feed-forward block": (model.blocks[0].feed_forward, hidden),
        "one layer and the head": (model, torch.tensor([[0]])),
    }
    times = race(
        read=partial(read_all, codes), **{name: partial(step, x) for name, (step, x) in cases.items()}
    )
    rows = []
    for name, case in cases.items():
        fetched = bytes_per_token(*case).fetched
        predicted = times["read"] * fetched / codes.nbytes
        rows.append(
            [name, fetched / 1e6, 1e3 * predicted, 1e3 * times[name], 100 * (predicted / times[name] - 1)]
        )
    return Table(["float32 torch model", "MB counted", "predicted, ms", "measured, ms", "error, %"], rows)

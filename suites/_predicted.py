"""How well the bytes that `bytes_per_token` counts predict a step's time, far beyond the cache."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from harness import Table, race, require
from harness.reference.lm.transformer import Transformer
from harness.reference.substrate.streaming import partial_product, read_all
from harness.reference.substrate.traffic import bytes_per_token

from ._llama import LLAMA


class _Streamed(nn.Module):
    """A linear layer for one token, by the kernel of bandwidth.flops_are_the_wrong_axis."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, x: Tensor) -> Tensor:
        sums, _ = partial_product(self.weight.numpy(), x.flatten().numpy())
        return torch.from_numpy(sums).view(1, 1, -1)


def predicted_times(codes: NDArray[Any]) -> Table:
    """Parts of Llama in float32, counted, and timed beside a plain read of `codes`.

    Bytes predict the time only if the product keeps up with memory, which torch's does not on every
    processor. So each part is timed with torch's product, and then with ours on the same weights.
    """
    model = _one_layer()
    rows = _rows("torch", model, codes)
    expected = model(torch.tensor([[0]]))
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear):
            model.set_submodule(name, _Streamed(module.weight))
    require(torch.allclose(model(torch.tensor([[0]])), expected, rtol=0.01), "the two products disagree")
    rows += _rows("our kernel", model, codes)
    return Table(["model and product", "MB counted", "predicted, ms", "measured, ms", "error, %"], rows)


def _one_layer() -> Transformer:
    with torch.device("meta"):
        model = Transformer(replace(LLAMA, layers=1))
    for name, shaped in list(model.named_parameters()):
        owner, _, leaf = name.rpartition(".")
        # NumPy asks for huge pages, as it did for the matrix whose reading gives the bandwidth.
        values = torch.from_numpy(np.full(shaped.shape, 0.01, np.float32))
        model.get_submodule(owner).register_parameter(leaf, nn.Parameter(values, requires_grad=False))
    return model


def _rows(product: str, model: Transformer, codes: NDArray[Any]) -> list[list[object]]:
    hidden = torch.ones(1, 1, LLAMA.width)
    cases: dict[str, tuple[Any, Tensor]] = {
        f"the head, by {product}": (model.head, hidden),
        f"a feed-forward block, by {product}": (model.blocks[0].feed_forward, hidden),
        f"one layer and the head, by {product}": (model, torch.tensor([[0]])),
    }
    times = race(read=partial(read_all, codes), **{name: partial(f, x) for name, (f, x) in cases.items()})
    rows: list[list[object]] = []
    for name, case in cases.items():
        fetched = bytes_per_token(*case).fetched
        predicted = times["read"] * fetched / codes.nbytes
        rows.append(
            [name, fetched / 1e6, 1e3 * predicted, 1e3 * times[name], 100 * (predicted / times[name] - 1)]
        )
    return rows

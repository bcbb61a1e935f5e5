"""Bytes fetched per token, counted by watching every tensor that a torch model touches.

Memory that existed before a step is counted by distinct cache lines, whether it is read or written. What the
step makes for itself is scratch, which stays in the cache if it is small, and is reported apart.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

import numpy as np
import torch
from torch import Tensor, UntypedStorage, nn
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from .cache_lines import Spans, distinct_bytes, spans, spans_at
from .processor import last_level_cache

aten = torch.ops.aten

# Operations that touch only some values of their first argument: a read of the same places, and how many
# of the following arguments say where they are.
_PICKS: dict[Any, tuple[Any, int]] = {
    **dict.fromkeys(
        [aten.embedding, aten.embedding_bag, aten._embedding_bag_forward_only], (aten.embedding, 1)
    ),
    **dict.fromkeys([aten.index, aten.index_put_, aten._index_put_impl_], (aten.index, 1)),
    **dict.fromkeys(
        [aten.index_select, aten.index_copy_, aten.index_add_, aten.index_fill_], (aten.index_select, 2)
    ),
    **dict.fromkeys([aten.gather, aten.scatter_, aten.scatter_add_], (aten.gather, 2)),
    aten.take: (aten.take, 1),
}
_SHAPE_ONLY = {
    *(getattr(aten, f"new_{name}") for name in ("empty", "zeros", "ones", "full")),
    *(getattr(aten, f"{name}_like") for name in ("empty", "zeros", "ones", "full", "rand", "randn")),
}
# These hand memory to code that torch cannot watch, such as a numba kernel.
_EXITS = {Tensor.numpy, Tensor.__array__, Tensor.tolist, Tensor.__dlpack__}


@dataclass(frozen=True)
class Traffic:
    """What one step touched, in bytes."""

    weights: dict[str, int]  # by the name of each parameter and buffer; a tied one appears once
    state: int  # all else that existed before: a key-value cache, a recurrent state, the input
    scratch: int  # the largest tensor that the step made for itself
    resident: int  # the whole of every tensor that was touched, which is what many steps would reach
    cache: int | None  # the processor's last-level cache

    @property
    def fetched(self) -> int:
        return sum(self.weights.values()) + self.state

    @property
    def fits_in_cache(self) -> bool | None:
        """If so, the bytes are not memory traffic. None when the size of the cache is unknown."""
        return None if self.cache is None else self.resident + self.scratch <= self.cache

    def __str__(self) -> str:
        where = {
            True: "It fits in the cache, so these bytes are not memory traffic.",
            False: "It does not fit in the cache.",
            None: "The size of the cache is unknown.",
        }[self.fits_in_cache]
        weights = self.fetched - self.state
        return f"{self.fetched:,} bytes a step: {weights:,} of weights and {self.state:,} of state. {where}"


def bytes_per_token(model: nn.Module, /, *inputs: Any, **keywords: Any) -> Traffic:
    """Call `model(*inputs, **keywords)` once, without gradients, and count what it touches.

    Give it one token and, if it has one, a filled cache. A model on the "meta" device is counted without
    being allocated. Memory that is held outside torch, as in a NumPy array, is not seen.
    """
    if not isinstance(model, nn.Module):
        raise ValueError(f"expected a torch module, not {type(model).__name__}")
    if any(isinstance(part, torch.ScriptObject) for part in tree_leaves([vars(m) for m in model.modules()])):
        raise ValueError("a quantised model cannot be counted: its weights are out of sight")
    ledger = _Ledger()
    with torch.no_grad(), torch.compiler.set_stance("force_eager"), _Exits(ledger), ledger:
        model(*inputs, **keywords)
    tensors = [*model.named_parameters(), *model.named_buffers()]
    names = {tensor.untyped_storage(): name for name, tensor in reversed(tensors)}
    sizes = {storage: distinct_bytes(parts) for storage, parts in ledger.touched.items()}
    return Traffic(
        weights={names[storage]: size for storage, size in sizes.items() if storage in names},
        state=sum(size for storage, size in sizes.items() if storage not in names),
        scratch=ledger.scratch,
        resident=sum(storage.nbytes() for storage in sizes),
        cache=last_level_cache(),
    )


class _Ledger(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.touched: dict[UntypedStorage, list[Spans]] = {}
        self.scratch = 0
        self._made: WeakSet[UntypedStorage] = WeakSet()

    def touch(self, tensor: Tensor, lines: Callable[[Tensor], Spans] = spans) -> None:
        if tensor.untyped_storage() not in self._made:
            self.touched.setdefault(tensor.untyped_storage(), []).append(lines(tensor))

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        operation, given = func.overloadpacket, list(_tensors((args, kwargs)))
        # `torch.tensor` builds its result out of sight, and then passes it through lift_fresh.
        before = set() if operation is aten.lift_fresh else {tensor.untyped_storage() for tensor in given}
        outputs = {tensor.untyped_storage() for tensor in _tensors(result)}
        for storage in outputs - before:
            self._made.add(storage)
            self.scratch = max(self.scratch, storage.nbytes())
        only_a_view = outputs and outputs <= before and not func._schema.is_mutable
        if only_a_view or torch.Tag.inplace_view in func.tags:
            return result
        if operation in _PICKS:
            read, count = _PICKS[operation]
            self.touch(given.pop(0), lambda source: _picked(source, read, args[1 : 1 + count]))
        for tensor in given[operation in _SHAPE_ONLY :]:
            self.touch(tensor)
        return result


class _Exits(TorchFunctionMode):
    def __init__(self, ledger: _Ledger) -> None:
        self._ledger = ledger

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _EXITS:
            self._ledger.touch(args[0])
        return func(*args, **kwargs or {})


def _tensors(tree: object) -> Iterator[Tensor]:
    for leaf in tree_leaves(tree):
        if isinstance(leaf, Tensor):
            if leaf.layout != torch.strided or type(leaf).__torch_dispatch__ is not Tensor.__torch_dispatch__:
                raise ValueError(
                    f"only dense tensors can be counted, not a {leaf.layout} {type(leaf).__name__}"
                )
            yield leaf


def _picked(source: Tensor, read: Any, places: tuple[Any, ...]) -> Spans:
    """Where a lookup lands, found by looking up the same places in a table of each axis's offsets."""
    item = source.element_size()
    if any(index.is_meta for index in _tensors(places)):
        # The indices have no values. Take them as distinct and adjacent.
        size = min(read(source, *places).numel(), source.numel()) * item
        return spans_at(source, np.zeros(int(size > 0), np.int64), size)
    places = tree_map_only(Tensor, Tensor.cpu, places)
    offsets = torch.tensor(source.storage_offset())
    for axis, (size, stride) in enumerate(zip(source.shape, source.stride(), strict=True)):
        steps = (torch.arange(size) * stride).view([size] + [1] * (source.ndim - axis - 1))
        offsets = offsets + read(steps.expand(source.shape), *places)
    return spans_at(source, offsets.flatten().numpy() * item, item)

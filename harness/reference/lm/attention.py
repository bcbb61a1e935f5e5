"""Causal attention, dense or at fixed distances, and its key-value cache."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .architecture import Architecture
from .kernels import has_kernels
from .kernels.attention import FusedAttention
from .positions import rotate


class LayerCache:
    """One layer's keys and values. With a `reach`, older ones are dropped, so the size is bounded."""

    def __init__(self, reach: int | None) -> None:
        self._reach = reach
        self._store = torch.empty(0, 0, 0, 0, 0)  # (2, batch, heads, capacity, head_width)
        self._used = 0

    def extend(self, new: Tensor) -> Tensor:
        """Append stacked keys and values, and return all that they can see, themselves last."""
        length = new.shape[3]
        kept = self._used if self._reach is None else min(self._used, self._reach)
        if self._used + length > self._store.shape[3]:
            store = new.new_empty(*new.shape[:3], 2 * (kept + length), new.shape[4])
            if kept:
                store[:, :, :, :kept] = self._store[:, :, :, self._used - kept : self._used]
            self._store, self._used = store, kept
        self._store[:, :, :, self._used : self._used + length] = new
        self._used += length
        return self._store[:, :, :, self._used - length - kept : self._used]


def attend(
    qkv: Tensor, architecture: Architecture, rotation: Tensor | None = None, cache: LayerCache | None = None
) -> Tensor:
    """Attention from (batch, length, 3 * width) to (batch, length, width).

    The last axis holds the queries of all heads, then the keys, then the values.
    """
    if cache is not None or not has_kernels(qkv):
        return attend_in_torch(qkv, architecture, rotation, cache)
    mixed: Tensor = FusedAttention.apply(qkv, architecture, rotation)
    return mixed


def attend_in_torch(
    qkv: Tensor, architecture: Architecture, rotation: Tensor | None = None, cache: LayerCache | None = None
) -> Tensor:
    """`attend` in plain torch operations, for any device and type."""
    split = torch.unflatten(qkv, 2, (3, architecture.heads, -1)).permute(2, 0, 3, 1, 4)
    if rotation is not None:
        split = torch.cat([rotate(split[:2], rotation.to(qkv.dtype)), split[2:]])
    q = split[0]  # (batch, heads, length, head_width)
    k, v = split[1:] if cache is None else cache.extend(split[1:])
    if architecture.visible is None:
        mixed = _dense(q, k, v, architecture.scale)
    else:
        mixed = _at_distances(q, k, v, architecture.scale, architecture.visible)
    return mixed.transpose(1, 2).flatten(2)


def _dense(q: Tensor, k: Tensor, v: Tensor, scale: float) -> Tensor:
    queries, keys = q.shape[2], k.shape[2]
    # is_causal lines the first query up with the first key, which is wrong after cached keys.
    mask = q.new_ones(queries, keys, dtype=torch.bool).tril(keys - queries) if 1 < queries < keys else None
    return F.scaled_dot_product_attention(q, k, v, mask, is_causal=queries == keys, scale=scale)


def _at_distances(q: Tensor, k: Tensor, v: Tensor, scale: float, distances: tuple[int, ...]) -> Tensor:
    queries, keys = q.shape[2], k.shape[2]
    own = torch.arange(keys - queries, keys, device=q.device)
    seen = own[:, None] - torch.tensor(distances, device=q.device)  # (queries, distances)
    k, v = k[:, :, seen.clamp(min=0)], v[:, :, seen.clamp(min=0)]
    scores = (q.unsqueeze(3) * k).sum(-1) * scale
    weights = scores.masked_fill(seen < 0, -torch.inf).softmax(-1)
    return (weights.unsqueeze(-1) * v).sum(3)

"""Swapping a transformer's matrices for compact ones, and weighing what is left."""

import copy
from collections.abc import Mapping
from typing import Literal, get_args

import torch
from torch import Tensor, nn

from harness.reference.lm.architecture import NORM_EPSILON
from harness.reference.lm.products import Linear
from harness.reference.lm.transformer import Transformer

from .compact import Compact, Lookup

Part = Literal["head", "feed_forward", "attention", "model"]
PARTS: tuple[Part, ...] = get_args(Part)

# The norm that feeds each kind of matrix in a block.
_NORMS = {"qkv": "attention_norm", "up": "feed_forward_norm", "gate": "feed_forward_norm"}


def matrices(model: Transformer, part: Part) -> dict[str, Tensor]:
    """The matrices of a part, by the names of their modules."""
    if part not in PARTS:
        raise ValueError(f"the part must be one of {PARTS}, got {part!r}")
    return {
        name: module.weight.detach()
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear | nn.Embedding) and part in ("model", *name.split("."))
    }


def untied(model: Transformer) -> Transformer:
    """A copy with a head of its own, less the mean row, which no softmax can see."""
    result = copy.deepcopy(model)
    head = (model.embedding if model.head is None else model.head).weight.detach()
    result.head = _linear(head - head.mean(0))
    return result


def compress(
    model: Transformer, part: Part, method: type[Compact], ratio: float, seed: int = 0
) -> Transformer:
    """An untied copy, ready for fine-tuning, whose `part` takes 1/`ratio` of its bytes in float16.

    Every matrix of the part shrinks by the same factor. The whole model's budget comes from its size before
    untying, and covers all that it stores.
    """
    if not ratio >= 1:
        raise ValueError(f"the ratio of compression must be at least 1, got {ratio}")
    result = untied(model)
    chosen = matrices(result, part)
    bytes_each = 2 / ratio
    if part == "model":
        _fold_norms(result)
        spare = stored_bytes(model) / ratio - stored_bytes(result.norm)
        bytes_each = spare / sum(weights.numel() for weights in chosen.values())
    generator = torch.Generator().manual_seed(seed)
    swap(result, {name: method.fit(w, int(bytes_each * w.numel()), generator) for name, w in chosen.items()})
    return result.eval()


def swap(model: Transformer, replacements: Mapping[str, Compact]) -> None:
    """Put compact matrices in place of the modules of these names."""
    for name, compact in replacements.items():
        model.set_submodule(name, Lookup(compact) if name == "embedding" else compact)


def store(model: Transformer) -> Transformer:
    """Round every weight to what `stored_bytes` counts, in place. Training ends here."""
    for module in model.modules():
        if isinstance(module, Compact):
            module.store()
        else:
            for weights in module.parameters(recurse=False):
                weights.data = weights.data.half().float()
    return model.eval()


def stored_bytes(module: nn.Module) -> int:
    """Every seed as it is stored, and every other weight in float16."""
    if isinstance(module, Compact):
        return module.nbytes
    own = sum(2 * weights.numel() for weights in module.parameters(recurse=False))
    return own + sum(map(stored_bytes, module.children()))


@torch.no_grad()
def expanded(model: Transformer) -> Transformer:
    """The same function with every matrix written out, which scores a long text faster."""
    result = copy.deepcopy(model)
    for name, module in model.named_modules():
        if isinstance(module, Compact) and name == "embedding.table":
            result.embedding = nn.Embedding(*module.shape, _weight=module.matrix())
        elif isinstance(module, Compact):
            result.set_submodule(name, _linear(module.matrix()))
    return result.eval()


def _linear(weights: Tensor) -> nn.Linear:
    layer = Linear(weights.shape[1], len(weights), bias=False, device="meta")
    layer.weight = nn.Parameter(weights)
    return layer


def _fold_norms(model: Transformer) -> None:
    """Move the blocks' gains into the matrices that they feed. At 700×, they alone would fill the budget."""
    for block in model.blocks:
        for name, module in block.named_modules():
            if norm := _NORMS.get(name.rpartition(".")[2]):
                module.weight.data *= block.get_parameter(f"{norm}.weight").data
        for norm in set(_NORMS.values()):
            plain = nn.RMSNorm(model.architecture.width, NORM_EPSILON, elementwise_affine=False)
            block.set_submodule(norm, plain)

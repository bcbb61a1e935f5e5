"""Cross-entropy through a linear head, a few rows at a time, so that the logits never exist all at once."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .kernels import has_kernels
from .kernels.lanes import LANES
from .kernels.rows import softmax_errors

CHUNK_LOGITS = 2**25
_BLOCK = 1024  # vocabulary entries in one product: with its output in cache, it runs a quarter faster


def chunked_cross_entropy(hidden: Tensor, head: Tensor, targets: Tensor, chunk: int = CHUNK_LOGITS) -> Tensor:
    """Mean nats of the logits `hidden @ head.T` at `targets`, holding about `chunk` logits at a time."""
    if targets.shape != hidden.shape[:-1] or targets.min() < 0 or targets.max() >= len(head):
        raise ValueError(f"each hidden state needs one target, from 0 to {len(head) - 1}")
    hidden, rows = hidden.flatten(0, -2), max(1, chunk // len(head))
    if not torch.is_grad_enabled():
        hidden, head = hidden.detach(), head.detach()
    loss: Tensor = _CrossEntropy.apply(hidden, head, targets.flatten(), rows)  # type: ignore[no-untyped-call]
    return loss


class _CrossEntropy(torch.autograd.Function):
    """The gradients are taken during the forward pass, which saves computing the logits a second time."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, head: Tensor, targets: Tensor, rows: int) -> Tensor:
        count, vocabulary = len(hidden), len(head)
        hidden_gradient = torch.empty_like(hidden) if ctx.needs_input_grad[0] else None
        head_gradient = torch.zeros_like(head) if ctx.needs_input_grad[1] else None
        losses = hidden.new_empty(count)
        shape = min(rows, count), vocabulary + -vocabulary % LANES
        # numpy asks for huge pages, and torch does not.
        scratch = (
            torch.from_numpy(np.empty(shape, np.float32)) if has_kernels(hidden) else hidden.new_empty(shape)
        )
        for start in range(0, count, rows):
            part = slice(start, start + rows)
            padded = scratch[: count - start]
            errors = padded[:, :vocabulary]
            for first in range(0, vocabulary, _BLOCK):
                torch.mm(hidden[part], head[first : first + _BLOCK].T, out=errors[:, first : first + _BLOCK])
            if has_kernels(padded):
                losses[part] = softmax_errors(padded, vocabulary, targets[part])
            else:
                losses[part] = _softmax_errors(errors, targets[part])
            if hidden_gradient is not None:
                torch.mm(errors, head, out=hidden_gradient[part])
            if head_gradient is not None:
                head_gradient.addmm_(errors.T, hidden[part])
        ctx.save_for_backward(hidden_gradient, head_gradient)
        ctx.count = count
        return losses.mean()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        factor = gradient / ctx.count
        return *(None if saved is None else saved * factor for saved in ctx.saved_tensors), None, None


def _softmax_errors(logits: Tensor, targets: Tensor) -> Tensor:
    """`softmax_errors` in plain torch operations."""
    at_target = torch.arange(len(logits), device=logits.device), targets
    chosen = logits.sub_(logits.amax(1, keepdim=True))[at_target]
    totals = logits.exp_().sum(1)
    logits.div_(totals[:, None])[at_target] -= 1
    return totals.log() - chosen

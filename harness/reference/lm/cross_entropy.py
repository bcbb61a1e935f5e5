"""Cross-entropy through a linear head, a few rows at a time, so that the logits never exist all at once."""

from typing import Any

import torch
from torch import Tensor

from .kernels.rows import log_masses, to_probabilities
from .products import product

CHUNK_LOGITS = 2**25
_BLOCK = 512  # vocabulary entries in one product, so that its logits are still in cache for the next step


def chunked_cross_entropy(hidden: Tensor, head: Tensor, targets: Tensor, chunk: int = CHUNK_LOGITS) -> Tensor:
    """Mean nats of the logits `hidden @ head.T` at `targets`, holding about `chunk` logits at a time."""
    if targets.shape != hidden.shape[:-1] or targets.min() < 0 or targets.max() >= len(head):
        raise ValueError(f"each hidden state needs one target, from 0 to {len(head) - 1}")
    hidden, rows = hidden.flatten(0, -2), max(1, chunk // len(head))
    if not torch.is_grad_enabled():
        hidden, head = hidden.detach(), head.detach()
    loss: Tensor = _CrossEntropy.apply(hidden, head, targets.flatten(), rows)
    return loss


class _CrossEntropy(torch.autograd.Function):
    """The gradients are taken during the forward pass, which saves computing the logits a second time."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, head: Tensor, targets: Tensor, rows: int) -> Tensor:
        # The targets' share of each gradient. The blocks add that of the probabilities.
        chosen = head[targets]
        hidden_gradient = -chosen if ctx.needs_input_grad[0] else None
        head_gradient = None
        if ctx.needs_input_grad[1]:
            head_gradient = torch.zeros_like(head).index_add_(0, targets, -hidden)
        losses = -torch.linalg.vecdot(hidden, chosen)
        blocks = [slice(first, first + _BLOCK) for first in range(0, len(head), _BLOCK)]
        # Replaced one at a time, so that each reuses the memory of the last.
        logits = [hidden.new_empty(0)] * len(blocks)
        for start in range(0, len(hidden), rows):
            part, masses = slice(start, start + rows), []
            for i, block in enumerate(blocks):
                logits[i] = product(hidden[part], head[block].T).contiguous()
                masses.append(log_masses(logits[i]))
            log_mass = torch.stack(masses).logsumexp(0)
            losses[part] += log_mass
            by_column = hidden[part].T.contiguous().T
            for block, values in zip(blocks, logits, strict=True):
                to_probabilities(values, log_mass)
                if hidden_gradient is not None:
                    hidden_gradient[part] += product(values, head[block])
                if head_gradient is not None:
                    head_gradient[block] += product(values.T, by_column)
        ctx.save_for_backward(hidden_gradient, head_gradient)
        ctx.count = len(hidden)
        mean: Tensor = losses.mean()
        return mean

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        factor = gradient / ctx.count
        return *(None if saved is None else saved * factor for saved in ctx.saved_tensors), None, None

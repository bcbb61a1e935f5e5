"""AdamW, SGD with momentum and Muon, set up for a model from a recipe."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from .products import product
from .recipe import Recipe


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised (Jordan et al., 2024).

    torch's own Muon iterates in bfloat16, which most CPUs can only emulate.
    """

    def __init__(self, matrices: Iterable[Tensor], lr: float, momentum: float, weight_decay: float) -> None:
        super().__init__(
            [{"params": matrices}], {"lr": lr, "momentum": momentum, "weight_decay": weight_decay}
        )

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            if not self.state[matrix]:
                self.state[matrix]["velocity"] = torch.zeros_like(matrix)
            velocity = self.state[matrix]["velocity"].lerp_(matrix.grad, 1 - group["momentum"])
            update = orthogonalise(matrix.grad.lerp(velocity, group["momentum"]))
            tallness = max(1, matrix.shape[0] / matrix.shape[1])
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=group["lr"] * tallness**0.5)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Move the singular values to about 1, by five Newton-Schulz steps with Muon's coefficients."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T.contiguous()).T
    x: Tensor = matrix / (torch.linalg.matrix_norm(matrix) + 1e-7)
    for _ in range(5):
        gram = product(x, x.T)
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        polynomial.diagonal().add_(3.4445)
        x = product(polynomial, x)
    return x


def make_optimizers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Optimisers that between them train each unfrozen weight once. A group's "peak" is its peak rate."""
    trained = {name: weights for name, weights in model.named_parameters() if weights.requires_grad}
    if not trained:
        raise ValueError("the model has no weights to train")
    optimizers: list[torch.optim.Optimizer] = []
    rate = recipe.learning_rate
    if recipe.optimizer == "muon":
        inner = [trained.pop(name) for name in list(trained) if _is_inner_matrix(name, trained[name])]
        optimizers.append(Muon(inner, rate, recipe.momentum, recipe.weight_decay))
        rate = recipe.adam_rate
    groups: list[dict[str, Any]] = [
        {"params": [w for w in trained.values() if w.ndim >= 2], "weight_decay": recipe.weight_decay},
        {"params": [w for w in trained.values() if w.ndim < 2], "weight_decay": 0.0},
    ]
    if recipe.optimizer == "sgd":
        # SGD adds its decay to the gradient, where momentum multiplies it by 1 / (1 - momentum).
        groups[0]["weight_decay"] *= 1 - recipe.momentum
        optimizers.append(torch.optim.SGD(groups, rate, momentum=recipe.momentum))
    else:
        optimizers.append(torch.optim.AdamW(groups, rate, betas=(recipe.momentum, 0.95), fused=True))
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["peak"] = group["lr"]
    return optimizers


def _is_inner_matrix(name: str, weights: Tensor) -> bool:
    return weights.ndim == 2 and not {"embedding", "head"} & set(name.split("."))

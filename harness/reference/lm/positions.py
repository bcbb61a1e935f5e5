"""Position codes: rotations of queries and keys, or sines and cosines added to the embedding."""

import math
from functools import lru_cache

import torch
from torch import Tensor

from .architecture import ROTARY_BASE, Architecture


def rotations(head_width: int, start: int, length: int, device: torch.device) -> Tensor:
    """Cosines and sines for positions `start` onward, as (2, head_width / 2, length)."""
    angles = _angles(head_width, start, length).T
    return torch.stack([angles.cos(), angles.sin()]).to(device, torch.float32).contiguous()


def rotate(x: Tensor, rotation: Tensor) -> Tensor:
    """Turn feature i with feature i + head_width / 2, for x of shape (..., length, head_width)."""
    cos, sin = rotation.mT
    first, second = x.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


@lru_cache(maxsize=8)
def additive_positions(architecture: Architecture, device: torch.device) -> Tensor:
    """The (context, width) table of "sinusoidal" or "residues" positions; the moduli repeat to fill it."""
    if architecture.positions == "residues":
        moduli = torch.tensor(architecture.moduli, dtype=torch.float64)
        moduli = moduli[torch.arange(architecture.width // 2) % len(moduli)]
        angles = 2 * math.pi * (torch.arange(architecture.context)[:, None] % moduli) / moduli
    else:
        angles = _angles(architecture.width, 0, architecture.context)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(device, torch.float32)


def _angles(width: int, start: int, length: int) -> Tensor:
    # In float32, an angle would be off by a thousandth of a radian some ten thousand tokens in.
    frequencies = ROTARY_BASE ** (torch.arange(0, -width, -2, dtype=torch.float64) / width)
    return torch.outer(torch.arange(start, start + length, dtype=torch.float64), frequencies)

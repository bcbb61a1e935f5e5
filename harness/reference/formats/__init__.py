"""Number formats of up to 16 bits, for NumPy arrays and torch tensors."""

from .base import Damage, NumberFormat
from .floats import BF16, DLFLOAT16, E2M1, E2M3, E3M2, E4M3, E5M2, FP16, GF16, Format

__all__ = [
    "BF16",
    "DLFLOAT16",
    "E2M1",
    "E2M3",
    "E3M2",
    "E4M3",
    "E5M2",
    "FP16",
    "GF16",
    "Damage",
    "Format",
    "NumberFormat",
]

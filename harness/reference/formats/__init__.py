"""Number formats of up to 16 bits, for NumPy arrays and torch tensors. See docs/formats.md."""

from .base import Damage, NumberFormat
from .blocks import BlockFormat, Microscaled, Scaled, ScaledInteger
from .floats import BF16, DLFLOAT16, E2M1, E2M3, E3M2, E4M3, E5M2, FP16, GF16, Format
from .names import FORMATS, INT4, INT8, MXFP4, MXFP6, MXFP8, parse_format
from .products import matvec, matvec_kernel

__all__ = [
    "BF16",
    "DLFLOAT16",
    "E2M1",
    "E2M3",
    "E3M2",
    "E4M3",
    "E5M2",
    "FORMATS",
    "FP16",
    "GF16",
    "INT4",
    "INT8",
    "MXFP4",
    "MXFP6",
    "MXFP8",
    "BlockFormat",
    "Damage",
    "Format",
    "Microscaled",
    "NumberFormat",
    "Scaled",
    "ScaledInteger",
    "matvec",
    "matvec_kernel",
    "parse_format",
]

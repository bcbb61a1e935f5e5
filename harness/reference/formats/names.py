"""The named formats, and reading a format with its policy from text."""

import difflib
import re
from dataclasses import replace
from typing import Any

from .base import ROUNDINGS, NumberFormat
from .blocks import Microscaled, ScaledInteger, usual_block
from .floats import BF16, DLFLOAT16, E2M1, E2M3, E3M2, E4M3, E5M2, FP16, GF16, OCP_SPECIALS, Format

MXFP8, MXFP6, MXFP4 = Microscaled(E4M3), Microscaled(E2M3), Microscaled(E2M1)
INT8, INT4 = ScaledInteger(8, usual_block(8)), ScaledInteger(4, usual_block(4))

FORMATS: dict[str, NumberFormat] = {
    fmt.name: fmt
    for fmt in (GF16, FP16, BF16, DLFLOAT16, E4M3, E5M2, E2M3, E3M2, E2M1, MXFP8, MXFP6, MXFP4, INT8, INT4)
}
_ALIASES = {"float16": "fp16", "half": "fp16", "bfloat16": "bf16"}
_SPLIT = re.compile(r"e(\d+)m(\d+)(?:-(ieee|nan|none))?(-flush)?")
_MICROSCALED = re.compile(r"mxfp(\d)(?:-([^/]+))?(?:/(\d+))?")
_INTEGER = re.compile(r"int(\d+)(?:/(\d+|row))?")


def parse_format(name: str) -> NumberFormat:
    """The format with this name, in any letter case.

    A name is one of FORMATS or a split such as `e6m9`, and then any policies: `:toward-zero`, `:ties-away`,
    `:nearest`, `:stochastic`, `:stochastic=SEED` or `:saturate`. A slash sets a block size, as in `int4/32`.
    """
    stem, *policies = name.strip().lower().split(":")
    fmt = _plain(_ALIASES.get(stem, stem))
    changes: dict[str, Any] = {}
    for policy in policies:
        if policy == "saturate":
            # Block formats always saturate.
            changes |= {"saturate": True} if isinstance(fmt, Format) else {}
        elif "rounding" in changes:
            raise ValueError(f"{name!r} has a rounding mode already, so only :saturate can follow it")
        elif policy in ROUNDINGS:
            changes["rounding"] = policy
        elif seeded := re.fullmatch(r"stochastic=(\d+)", policy):
            changes |= {"rounding": "stochastic", "seed": int(seeded[1])}
        else:
            known = ", ".join((*ROUNDINGS, "stochastic=SEED", "saturate"))
            raise ValueError(f"unknown policy {policy!r} in format {name!r}; choose from {known}")
    return replace(fmt, **changes) if changes else fmt


def _plain(name: str) -> NumberFormat:
    if name in FORMATS:
        return FORMATS[name]
    if match := _SPLIT.fullmatch(name):
        split = int(match[1]), int(match[2])
        specials: Any = match[3] or OCP_SPECIALS.get(split, "ieee")
        return Format(*split, specials=specials, subnormals=not match[4])
    if match := _INTEGER.fullmatch(name):
        bits, block = int(match[1]), match[2]
        return ScaledInteger(bits, None if block == "row" else int(block) if block else usual_block(bits))
    if match := _MICROSCALED.fullmatch(name):
        element = _plain(match[2]) if match[2] else getattr(FORMATS.get(f"mxfp{match[1]}"), "element", None)
        if isinstance(element, Format) and element.bits == int(match[1]):
            return Microscaled(element, int(match[3] or 32))
    nearest = ", ".join(difflib.get_close_matches(name, FORMATS, n=4, cutoff=0.4) or FORMATS)
    raise ValueError(
        f"unknown format {name!r}; the nearest names are {nearest}, or give a split such as e6m9"
    )

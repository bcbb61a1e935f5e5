"""How a claim appears in asv. The export and the generated benchmarks both take it from here."""

import hashlib
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from harness.claims.spec import Spec, name_of


class Scale(NamedTuple):
    """asv takes lower as better and breaks on negative values, so every claim is put on such a scale."""

    unit: str
    apply: Callable[[float], float]
    parameter: float = 0


def scale_of(spec: Spec) -> Scale:
    low, high = spec.target.low, spec.target.high
    unit = spec.unit or "value"
    if spec.better == "closer":
        centre = spec.target.centre
        return Scale(f"{unit} from {centre:g}", lambda value: abs(value - centre), centre)
    sign = 1 if spec.better == "higher" else -1
    bound = sign * next((end for end in (low, high)[::sign] if end is not None), 0)
    if bound < 0 or (bound == 0 and sign < 0):
        return Scale(unit if sign < 0 else f"−{unit}", lambda value: max(-sign * value, 0))
    # Towards zero the reciprocal goes on as its tangent, so that it stays finite and keeps rising.
    knee = (bound or 1) / 100

    def reciprocal(value: float) -> float:
        return 1 / (sign * value) if sign * value >= knee else (2 * knee - sign * value) / knee**2

    return Scale(f"{'−' * (sign < 0)}1/{unit}", reciprocal, knee)


def asv_name(spec: Spec) -> str:
    """Other characters than asv allows become their code, so that two ids never share a name."""
    suite, name = (
        re.sub(r"[^0-9A-Za-z_]", lambda match: f"_{ord(match[0]):x}", part)
        for part in (spec.suite, name_of(spec.id))
    )
    return f"{suite}.{'time' if spec.kind == 'benchmark' else 'track'}_{name}"


def asv_attributes(spec: Spec) -> dict[str, Any]:
    scale = scale_of(spec)
    version = hashlib.sha256(repr((spec.protocol, scale.unit, scale.parameter)).encode()).hexdigest()[:16]
    return {"version": version, "unit": scale.unit, "pretty_name": spec.id}

"""Measured verdicts on statements about models. This is all that a suite author imports."""

from .claims.context import evidence, require, settings, skip, uses_data, withhold_pass
from .claims.declare import benchmark, claim
from .claims.notes import Curve, Table
from .claims.targets import about, at_least, at_most, exactly
from .runner.artifacts import artifact
from .runner.timing import race

__all__ = [
    "Curve",
    "Table",
    "about",
    "artifact",
    "at_least",
    "at_most",
    "benchmark",
    "claim",
    "evidence",
    "exactly",
    "race",
    "require",
    "settings",
    "skip",
    "uses_data",
    "withhold_pass",
]

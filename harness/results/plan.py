"""The options of one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.claims.context import Settings


@dataclass(frozen=True)
class Plan:
    suites: Sequence[str]
    patterns: Sequence[str]
    settings: Settings
    store: Path
    baseline: Path | None = None
    strict: bool = False
    resume: bool = False
    benchmarks: bool = False
    scheduler: str | None = None
    shared: Sequence[Path] = ()

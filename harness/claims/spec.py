"""A claim as plain data, before and after it is measured."""

from typing import Literal

from msgspec import Struct

from .notes import Evidence, Notes
from .targets import Better, Target

Kind = Literal["exact", "sampled", "timed", "benchmark"]
Mark = Literal["implied", "proxy", "full-only"]
Verdict = Literal["pass", "fail", "inconclusive", "skipped", "error"]
Interval = tuple[float, float]


class Control(Struct, kw_only=True):
    """A rerun with some arguments swapped, and the verdict that it must get."""

    arguments: str
    expected: Literal["pass", "fail"]
    verdict: Verdict | None = None
    value: float | None = None
    interval: Interval | None = None
    samples: list[float] = []


class Spec(Struct, kw_only=True):
    """What was declared. Results compare only under one `protocol`; `definition` hashes the code."""

    id: str
    statement: str
    method: str
    source: str
    unit: str
    kind: Kind
    target: Target
    better: Better
    tolerance: float | None
    max_seeds: int
    marks: list[Mark]
    controls: list[Control]
    protocol: str
    definition: str

    @property
    def suite(self) -> str:
        return suite_of(self.id)

    @property
    def is_timing(self) -> bool:
        return self.kind in ("timed", "benchmark")


class Sample(Struct, kw_only=True):
    """One evaluation: a finite value, or why there is none."""

    value: float | None = None
    problem: Literal["skipped", "error"] | None = None
    reason: str = ""
    output: str = ""
    notes: Notes
    duration: float = 0.0
    peak_memory: int = 0
    machine: str | None = None


class Measured(Struct, kw_only=True):
    """As much of a result as is needed to compare it with a later one."""

    id: str
    verdict: Verdict | None = None
    value: float | None
    samples: list[float]
    seeds: list[int]
    protocol: str
    data: dict[str, str]
    machine: str | None


class Result(Spec, kw_only=True):
    """A measured claim or benchmark. Times are in seconds, memory in bytes. `machine` is set on timings."""

    value: float | None
    interval: Interval | None
    samples: list[float]
    seeds: list[int]
    reason: str
    output: str
    evidence: dict[str, Evidence]
    data: dict[str, str]
    machine: str | None
    duration: float
    peak_memory: int


class ClaimResult(Result, kw_only=True):
    """A measured claim with its verdict. `interval` is a 95% confidence interval, null for an exact claim."""

    verdict: Verdict
    seeds_needed: int | None
    reproduce: str


def suite_of(claim_id: str) -> str:
    return claim_id.partition(".")[0]


def name_of(claim_id: str) -> str:
    """An id without its suite. The parameters in it may hold dots."""
    return claim_id.partition(".")[2]

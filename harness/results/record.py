"""The stored documents. Their published JSON Schemas are generated from these types."""

from typing import Literal

from msgspec import Struct

from harness.claims.context import Profile
from harness.claims.spec import ClaimResult, Interval, Measured, Result
from harness.claims.suites import Selection
from harness.runner.machine import Machine

SCHEMA_VERSION = 1

Status = Literal[
    "error",
    "new failure",
    "turned",
    "worse",
    "skipped",
    "gone",
    "strict",
    "known failure",
    "better",
    "not comparable",
]
Change = Literal["worse", "better", "same", "inconclusive", "not comparable"]


class Run(Struct, kw_only=True):
    """Where and how a run was made. `commit` is null outside a git repository."""

    id: str
    started: str
    duration: float
    commit: str | None
    dirty: bool
    profile: Profile
    seed: int
    device: str
    selection: Selection
    machine: Machine
    libraries: dict[str, str]


class Finding(Struct):
    """One thing that the gate noticed about a claim."""

    id: str
    status: Status
    detail: str

    @property
    def blocks(self) -> bool:
        return self.status not in ("known failure", "better", "not comparable")


class Gate(Struct, kw_only=True):
    """The run against its baseline. `summary` explains `exit_code`."""

    baseline: str | None
    exit_code: Literal[0, 1, 3]
    summary: str
    findings: list[Finding]


class Record(Struct, kw_only=True):
    """One run of Claim Harness."""

    schema_version: Literal[1]
    run: Run
    claims: list[ClaimResult]
    benchmarks: list[Result]
    gate: Gate


class Baseline(Struct, kw_only=True):
    """The accepted results of one profile."""

    schema_version: Literal[1]
    profile: Profile
    accepted: list[Measured]


class Comparison(Struct, kw_only=True):
    """One claim or benchmark on two sides.

    `difference` is head minus base and `interval` is around it, both in `unit`. `ratio` is head over base,
    null around zero. `error` is set when the head could not be measured.
    """

    id: str
    change: Change
    difference: float | None = None
    ratio: float | None = None
    interval: Interval | None = None
    base: float | None = None
    head: float | None = None
    unit: str = ""
    samples: int = 0
    note: str = ""
    error: bool = False


class ComparisonReport(Struct, kw_only=True):
    """Two commits or two runs, compared. `summary` explains `exit_code`."""

    schema_version: Literal[1]
    base: str
    head: str
    exit_code: Literal[0, 1, 3]
    summary: str
    comparisons: list[Comparison]

"""What a worker can be asked. Requests and replies are lines of JSON.

When two commits of this project are compared, each side's worker runs its own commit's engine. A change
here that an earlier worker cannot read makes that commit incomparable.
"""

from msgspec import Struct

from harness.claims.collect import Suite
from harness.claims.context import Settings


class Describe(Struct, tag=True):
    """List a suite's claims and benchmarks."""

    suite: Suite


class HashCode(Struct, tag=True):
    """Hash a suite's source and all that it imports."""

    suite: Suite


class ListSources(Struct, tag=True):
    """Give the hash of each file that a suite imports, apart from libraries and the engine."""

    suite: Suite


class Measure(Struct, tag=True):
    """Evaluate a claim, or one of its controls, once. A benchmark gives its median seconds per call."""

    suite: Suite
    id: str
    settings: Settings
    seed: int
    control: int | None = None
    detailed: bool = False


class TimeCalls(Struct, tag=True):
    """Time some calls of a benchmark. Its set-up is kept until another benchmark is asked for."""

    suite: Suite
    id: str
    settings: Settings
    calls: int


Request = Describe | HashCode | ListSources | Measure | TimeCalls


class Reply[T](Struct):
    value: T | None = None
    error: str = ""

"""Finding the baseline that a run answers to, and accepting a run into one."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.claims.collect import Suite
from harness.claims.context import Profile
from harness.claims.spec import ClaimResult, Measured, suite_of

from .documents import KINDS, read_document
from .provenance import portable
from .record import Baseline, Record

PACKAGED = "the packaged baseline"


class Accepted(NamedTuple):
    """Accepted results by id, and where they came from."""

    name: str | None
    claims: dict[str, Measured]


def own_baseline(profile: Profile) -> Path:
    return Path("baselines", f"{profile}.json")


def find_baseline(chosen: Path | None, profile: Profile, suites: Sequence[Suite]) -> Accepted:
    """The chosen file, else the project's own, else the packaged one for the built-in suites alone."""
    if chosen or own_baseline(profile).exists():
        path = chosen or own_baseline(profile)
        return Accepted(portable(path), read_baseline(path, profile))
    built_in = {suite.name for suite in suites if (suite.module or "").startswith("harness.suites.")}
    claims = (
        {name: claim for name, claim in packaged(profile).items() if suite_of(name) in built_in}
        if built_in
        else {}
    )
    return Accepted(PACKAGED if claims else None, claims)


def packaged(profile: Profile) -> dict[str, Measured]:
    path = Path(str(resources.files("harness.baselines") / f"{profile}.json"))
    return read_baseline(path, profile) if path.exists() else {}


def read_baseline(path: Path, profile: Profile, *, records: bool = True) -> dict[str, Measured]:
    """The results in a baseline, or in a record used as one if `records` are allowed."""
    document = read_document(path)
    if not (isinstance(document, Baseline) or (records and isinstance(document, Record))):
        raise ValueError(f"{path} is a {KINDS[type(document)]}, not a baseline")
    held = document.profile if isinstance(document, Baseline) else document.run.profile
    if held != profile:
        raise ValueError(f"{path} holds results of the {held} profile, not of {profile}")
    claims = document.accepted if isinstance(document, Baseline) else _measured(document.claims)
    return {claim.id: claim for claim in claims}


def accept(record: Record, earlier: dict[str, Measured]) -> Baseline:
    """`earlier` with the run's results in place of those that it selected. The others stay."""
    if broken := [claim.id for claim in record.claims if claim.verdict == "error"]:
        raise ValueError(
            f"an error cannot be accepted. Mend {', '.join(broken)} and run again, or leave it out with -k"
        )
    kept = [claim for claim in earlier.values() if not record.run.selection.covers(claim.id)]
    claims = sorted([*kept, *_measured(record.claims)], key=lambda claim: claim.id)
    return Baseline(schema_version=1, profile=record.run.profile, accepted=claims)


def _measured(claims: Sequence[ClaimResult]) -> list[Measured]:
    decided = [claim for claim in claims if claim.verdict not in ("skipped", "error")]
    return msgspec.convert(decided, list[Measured], from_attributes=True)

"""The gate: is anything worse than the baseline?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from harness.claims.spec import ClaimResult, Measured, Result
from harness.claims.suites import Selection

from .baselines import Accepted
from .changes import compare_stored, looks_worse
from .record import Comparison, Finding, Gate

_DECIDED = ("pass", "fail")
_NAMED_IN_SUMMARY = 3


def apply_gate(
    claims: Sequence[ClaimResult],
    benchmarks: Sequence[Result],
    baseline: Accepted,
    selection: Selection,
    *,
    strict: bool,
) -> Gate:
    held = baseline.claims
    changes = {
        change.id: change for change in compare_stored([(held[c.id], c) for c in claims if c.id in held])
    }
    findings = []
    for claim in claims:
        found = list(_examine(claim, held.get(claim.id), changes.get(claim.id)))
        if strict and claim.verdict in ("fail", "inconclusive") and not any(f.blocks for f in found):
            found.append(Finding(claim.id, "strict", f"--strict allows no {claim.verdict}"))
        findings += found
    present = {claim.id for claim in claims}
    findings += [
        Finding(old.id, "gone", f"it was accepted as {old.verdict}, and its suite no longer has it")
        for old in held.values()
        if old.verdict in _DECIDED and old.id not in present and selection.covers(old.id)
    ]
    findings += [Finding(result.id, "error", why) for result in benchmarks if (why := fault(result))]
    gate = _conclude(claims, findings, baseline.name)
    sampled = [claim for claim in claims if claim.kind == "sampled" and claim.id in changes]
    if gate.exit_code == 0 and (doubtful := [c.id for c in sampled if looks_worse(c, changes[c.id])]):
        gate.summary += f" Too few seeds to tell for {name_some(doubtful)}; `harness compare` draws more."
    return gate


def fault(result: Result) -> str:
    """Why a claim or benchmark ended in error; empty if it did not."""
    if isinstance(result, ClaimResult):
        return result.reason * (result.verdict == "error")
    return result.reason.removeprefix("error: ") * result.reason.startswith("error: ")


def _examine(claim: ClaimResult, old: Measured | None, change: Comparison | None) -> Iterator[Finding]:
    if claim.verdict == "error":
        yield Finding(claim.id, "error", claim.reason)
    elif old is None or change is None:
        if claim.verdict == "fail":
            yield Finding(claim.id, "new failure", "it fails, and no baseline holds that")
    elif claim.verdict == "skipped":
        if old.verdict in _DECIDED:
            yield Finding(
                claim.id, "skipped", f"it was accepted as {old.verdict}, and is now skipped: {claim.reason}"
            )
    elif change.change == "not comparable":
        yield Finding(claim.id, "not comparable", change.note)
    elif old.verdict in _DECIDED and claim.verdict in _DECIDED and old.verdict != claim.verdict:
        yield Finding(claim.id, "turned", f"from {old.verdict} to {claim.verdict}")
    elif change.change in ("worse", "better"):
        yield Finding(
            claim.id, change.change, f"from {change.base:.8g} to {change.head:.8g} {claim.unit}".strip()
        )
    if old and old.verdict == claim.verdict == "fail":
        yield Finding(claim.id, "known failure", "the baseline holds it")


def _conclude(claims: Sequence[ClaimResult], findings: list[Finding], baseline: str | None) -> Gate:
    def gate(code: Literal[0, 1, 3], summary: str) -> Gate:
        return Gate(baseline=baseline, exit_code=code, summary=f"Exit {code}: {summary}", findings=findings)

    if errors := [finding.id for finding in findings if finding.status == "error"]:
        return gate(3, f"{name_some(errors)} ended in error.")
    if blocking := [finding for finding in findings if finding.blocks]:
        named = name_some([f"{finding.id} ({finding.status})" for finding in blocking])
        acceptable = any(finding.status != "strict" for finding in blocking)
        return gate(1, f"{named}." + " If that is expected, run `harness accept`." * acceptable)
    if baseline is None:
        return gate(0, "no claim failed." if claims else "no claim was selected.")
    counts = Counter(finding.status for finding in findings)
    asides = [
        f"{counts[status]} {status}{'s' * (counts[status] > 1 and status == 'known failure')}"
        for status in ("known failure", "not comparable")
        if counts[status]
    ]
    return gate(0, f"nothing is worse than {baseline}" + (f" ({', '.join(asides)})." if asides else "."))


def name_some(names: Sequence[str]) -> str:
    rest = len(names) - _NAMED_IN_SUMMARY
    return ", ".join(names[:_NAMED_IN_SUMMARY]) + (f" and {rest} more" if rest > 0 else "")

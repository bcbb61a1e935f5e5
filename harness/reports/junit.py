"""A run as JUnit XML. A case fails when the gate objects to it, so a CI page agrees with the exit code."""

from itertools import groupby
from xml.etree import ElementTree

from harness.claims.spec import ClaimResult, name_of, suite_of
from harness.results.record import Finding, Record

from . import phrases
from .plain import printable


def render_junit(record: Record) -> str:
    claims = {claim.id: claim for claim in record.claims}
    blocking = {finding.id: finding for finding in record.gate.findings if finding.blocks}
    verdicts = phrases.verdicts(record)
    root = ElementTree.Element("testsuites", name="claim-harness", time=f"{record.run.duration:.3f}")
    for name, ids in groupby(sorted(claims | blocking, key=suite_of), suite_of):
        suite = ElementTree.SubElement(root, "testsuite", name=printable(name))
        suite.extend([_case(key, claims.get(key), blocking.get(key), verdicts.get(key, "")) for key in ids])
        _count(suite)
    _count(root)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _case(
    claim_id: str, claim: ClaimResult | None, objection: Finding | None, verdict: str
) -> ElementTree.Element:
    suite, name = printable(suite_of(claim_id)), printable(name_of(claim_id))
    case = ElementTree.Element(
        "testcase", classname=suite, name=name, time=f"{claim.duration if claim else 0:.3f}"
    )
    if objection:
        tag = "error" if objection.status == "error" else "failure"
        ElementTree.SubElement(case, tag, type=objection.status, message=printable(objection.detail))
    elif claim and claim.verdict != "pass":
        # As pytest writes an expected failure: neither green nor red.
        ElementTree.SubElement(case, "skipped", message=printable(f"{verdict} {claim.reason}".strip()))
    if claim:
        lines = [claim.statement, *(f"{label}: {text}" for label, text in phrases.facts(claim))]
        lines += [f"Reproduce: {claim.reproduce}", claim.output]
        ElementTree.SubElement(case, "system-out").text = printable("\n".join(lines).rstrip())
    return case


def _count(element: ElementTree.Element) -> None:
    for total, tag in (
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ):
        element.set(total, str(len(list(element.iter(tag)))))

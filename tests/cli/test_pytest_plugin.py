import re

import pytest

SUITE = """
from ._numbers import ONE

@claim(at_most(2), each={"n": [1, 3]})
def small(n): return n * ONE * float(os.environ.get("SCALE", 1))

@claim(at_least(0), seeds=3)
def undecided(seed): return seed - 1

@benchmark
def timed(): ...
"""
GATED = {"small[1]": "PASSED", "small[3]": "XFAIL", "undecided": "SKIPPED"}


@pytest.fixture
def outcomes(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests")
    project.write("tests/test_plain.py", "def test_plain(): assert True")
    project.write("suites/_numbers.py", "ONE = 1")
    project.suite(SUITE)

    def run(*arguments, expect=0, **environment):
        printed = project.harness("-v", *arguments, module="pytest", expect=expect, **environment).stdout
        return dict(re.findall(r"^\S*::(\S+) ([A-Z]+)", printed, re.MULTILINE))

    return run


def test_suites_run_as_tests_only_when_asked_and_under_the_same_gate(project, outcomes):
    assert outcomes() == {"test_plain": "PASSED"}
    assert outcomes("--claims", "suites/mine.py", expect=1) == GATED | {"small[3]": "FAILED"}
    project.harness("accept")
    assert outcomes("--claims") == GATED | {"test_plain": "PASSED"}
    assert outcomes("--claims", "-k", "small", SCALE="1.5", expect=1) == {
        "small[1]": "FAILED",
        "small[3]": "FAILED",
    }
    assert outcomes("--claims", "--claims-strict", "-k", "undecided", expect=1) == {"undecided": "FAILED"}


def test_an_accepted_claim_that_is_gone_fails(project, outcomes):
    other = project.suite("@claim(exactly(1))\ndef one(): return 1", "other")
    project.harness("run", expect=1)
    project.harness("accept")
    other.unlink()
    project.suite(SUITE.replace("[1, 3]", "[1]"))
    failed = {name for name, outcome in outcomes("--claims", expect=1).items() if outcome == "FAILED"}
    assert failed == {"small[3]", "one"}


def test_a_broken_suite_is_a_collection_error(project, outcomes):
    project.suite("def f(:")
    assert "mine.py:4: SyntaxError" in project.harness("--claims", module="pytest", expect=2).stdout

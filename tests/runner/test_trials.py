"""One run of claims that behave and misbehave in every way."""

import random
import shlex

import pytest

SUITE = '''
@claim(exactly(3), unit="sides", source="Euclid")
def exact():
    """A triangle has three sides.

    Count them.
    """
    print("chatter on standard output")
    evidence("side", 1.5)
    evidence("odd", float("nan"))
    evidence("rows", Table(["a", "b"], [[1, "x"]]))
    uses_data("shapes", "abc")
    return 3

@claim(at_least(10))
def clear(seed, mean=20):
    evidence("lazy", lambda: Path(f"lazy-{seed}").touch() or 1)
    return random.Random(seed).gauss(mean, 1)
clear.must_fail(mean=0).must_pass(mean=30)

@claim(at_least(0), seeds=7)
def close(seed): return 1.2 if seed % 2 else -0.8

@claim(at_least(10))
def bad_control(mean=20): return 20
bad_control.must_fail(mean=0)

@claim(at_least(0), proxy=True)
def proxy_holds(): return 1

@claim(at_least(2), proxy=True)
def proxy_fails(): return 1

@claim(at_least(0))
def diverged():
    withhold_pass("a training diverged")
    return 1

@claim(at_least(0), full_only=True)
def large(): return settings().profile == "full"

@claim(at_least(0))
def skips(): skip("needs a telescope")

@claim(at_least(0))
def raises(): raise KeyError(str(Path.home() / "secret"))

@claim(at_least(0))
def nan(seed): return float("nan") if seed % 1000 == 2 else 5.0 + seed

@claim(at_least(0))
def text(): return "3"

@claim(at_least(0))
def invalid(): require(False, "the codec is broken")

@claim(at_least(200e6))
def hungry():
    held = b"x" * 200_000_000
    time.sleep(0.2)
    return len(held)

@claim(exactly(0))
def engine_is_light(): return len({"torch", "numba", "numpy"} & set(sys.modules))
'''


@pytest.fixture(scope="module")
def claims(shared_project):
    shared_project.suite(SUITE)
    return shared_project.claims(expect=3)


@pytest.mark.parametrize(
    ("name", "verdict", "reason"),
    [
        ("exact", "pass", ""),
        ("clear", "pass", ""),
        ("close", "inconclusive", "undecided after 7 seeds; about"),
        ("bad_control", "error", "mean=0 must fail, but its verdict is pass"),
        ("proxy_holds", "inconclusive", "a proxy can fail"),
        ("proxy_fails", "fail", ""),
        ("diverged", "inconclusive", "a training diverged"),
        ("large", "skipped", "--profile full"),
        ("skips", "skipped", "needs a telescope"),
        ("raises", "error", "KeyError: '~/secret'"),
        ("nan", "error", "not a finite number"),
        ("text", "error", "not a number"),
        ("invalid", "error", "validity check failed: the codec is broken"),
        ("engine_is_light", "pass", ""),
    ],
)
def test_each_claim_gets_its_own_verdict(claims, name, verdict, reason):
    assert claims[name]["verdict"] == verdict
    assert reason in claims[name]["reason"]


def test_the_declaration_and_evidence_are_recorded(claims):
    exact = claims["exact"]
    assert (exact["statement"], exact["method"], exact["source"]) == (
        "A triangle has three sides.",
        "Count them.",
        "Euclid",
    )
    assert exact["evidence"] == {
        "side": 1.5,
        "odd": "nan",
        "rows": {"type": "table", "columns": ["a", "b"], "rows": [[1, "x"]]},
    }
    assert exact["data"] == {"shapes": "abc"}


def test_sampling_stops_once_decided_and_controls_share_the_seeds(claims, shared_project):
    clear = claims["clear"]
    assert clear["samples"] == [random.Random(seed).gauss(20, 1) for seed in range(3)]
    assert clear["controls"][0]["samples"][:3] == [random.Random(seed).gauss(0, 1) for seed in range(3)]
    assert [path.name for path in shared_project.path.glob("lazy-*")] == ["lazy-0"]


def test_memory_and_duration_are_the_claims_own(claims):
    assert 200e6 < claims["hungry"]["peak_memory"] < 300e6
    assert claims["hungry"]["duration"] >= 0.2


def test_an_error_keeps_its_traceback(claims):
    assert "mine.py" in claims["raises"]["output"]


def test_the_reproduction_command_reproduces(claims, shared_project):
    other = shared_project.claims("-k", "clear", "--seed", "4", "--jobs", "1")["clear"]
    assert other["samples"] != claims["clear"]["samples"]
    assert shared_project.claims(*shlex.split(other["reproduce"])[2:])["clear"]["samples"] == other["samples"]
    assert shared_project.claims(*shlex.split(claims["large"]["reproduce"])[2:])["large"]["value"] == 1


def test_untimed_claims_run_together_and_timed_ones_alone(project):
    project.suite("""
        @claim(exactly(1), each={"me": ["a", "b"]})
        def meet(me):
            Path(f"in-{me}").touch()
            while not (Path("in-a").exists() and Path("in-b").exists()):
                time.sleep(0.01)
            return 1

        @claim(exactly(0), timed=True, seeds=5)
        def others():
            import psutil
            return len(psutil.Process().parent().children()) - 1
    """)
    claims = project.claims("--jobs", "2", HARNESS_MACHINE="box")
    assert [claim["verdict"] for claim in claims.values()] == ["pass"] * 3
    assert [claim["machine"] for claim in claims.values()] == [None, None, "box"]


def test_the_command_imports_no_heavy_library(project):
    project.suite("@claim(exactly(1))\ndef one(): return 1")
    for arguments, forbidden in ((["--help"], ("numpy", "jsonschema")), (["run"], ())):
        imported = project.harness(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
        names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
        assert "typer" in names
        assert names.isdisjoint({"torch", "numba", *forbidden})

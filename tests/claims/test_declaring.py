import json
import shlex
import sys

import pytest

from harness.claims.collect import Suite, collect

ONE = "@claim(exactly(1))\ndef one(): return 1\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@claim\ndef f(): ...", "needs a target"),
        ("@claim(3)\ndef f(): ...", "needs a target"),
        ("@claim(at_most(float('nan')))\ndef f(): ...", "finite"),
        ("@claim(about(0))\ndef f(): ...", "needs a margin"),
        ("@claim(at_most(1), seeds=5)\ndef f(): ...", "`seed` parameter"),
        ("@claim(at_most(1), seeds=1)\ndef f(seed): ...", "seeds must be"),
        ("@claim(at_most(1), better='up')\ndef f(): ...", "better must be"),
        ("@claim(at_most(1), tolerance=-1)\ndef f(): ...", "tolerance must be"),
        ("@claim(at_most(1))\ndef f(size): ...", "'size' of f needs a default"),
        ("@claim(at_most(1))\nasync def f(): ...", "async"),
        ("@claim(at_most(1), each={'bits': [1]})\ndef f(size=1): ...", "each names 'bits'"),
        ("@claim(at_most(1), each={'n': []})\ndef f(n): ...", "no value"),
        ("@claim(at_most(1), each={'n': 'abc'})\ndef f(n): ...", "list of values"),
        ("@claim(at_most(1), each={'n': [1, '1']})\ndef f(n): ...", "both called [1]"),
        ("@claim(at_most(1), each={'n': range(101), 'm': range(100)})\ndef f(n, m): ...", "more than 10,000"),
        ("@benchmark\ndef f(seed): ...", "'seed' of f needs a default"),
        ("def f(:", "SyntaxError"),
        ("import no_such_module", "no_such_module"),
        ("sys.exit(0)", "SystemExit"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_line(project, monkeypatch, text, cause):
    monkeypatch.setattr("sys.path", list(sys.path))
    path = project.suite(text)
    with pytest.raises(ValueError, match=r"mine\.py:4: ") as refused:
        collect(Suite("mine", str(path)))
    assert cause in str(refused.value)


def test_a_broken_suite_gives_one_line_through_the_command(project):
    project.suite(ONE + "one.must_fail(size=2)")
    assert "mine.py:6: TypeError: a control of mine.one" in project.refusal("run")
    project.suite(ONE + ONE)
    assert "mine.py:6: mine.one is declared twice" in project.refusal("list")
    project.suite("os._exit(7)")
    assert "mine.py could not be imported" in project.refusal("run")


def test_unknown_names_list_the_nearest(project):
    project.suite(ONE)
    assert "Nearest: trinity" in project.refusal("run", "--suite", "trinty")
    assert "Nearest: mine.one" in project.refusal("run", "-k", "mine.on")
    assert "Nearest: mine.one" in project.refusal("show", "mine.on")


def test_all_means_the_projects_own_suites_and_elsewhere_the_installed_ones(project):
    installed = project.path.parent / "site"
    project.write(installed / "theirs.py", "from harness import *\n" + ONE)
    project.write(installed / "theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 1\n")
    project.write(installed / "theirs-1.dist-info/entry_points.txt", "[harness.suites]\nx = theirs\n")

    def listed(*options):
        return [
            c["id"]
            for c in json.loads(project.harness("list", "--json", *options, PYTHONPATH=str(installed)).stdout)
        ]

    assert {"theirs.one", "trinity.identity"} <= set(listed())
    project.write("suites/_shared.py", "VALUE = 1")
    project.suite("from ._shared import VALUE\n" + ONE)
    assert listed() == ["mine.one"]
    project.write("else/where.py", "from harness import *\n" + ONE)
    assert listed("--suite", "else", "--suite", "theirs") == ["where.one", "theirs.one"]


def test_a_parametrised_claim_is_one_claim_for_each_combination(project):
    project.suite("""
        @claim(at_most(2), each={"scale": [0.5, 3], "base": {"one": 1, "two": 2}})
        def scaled(scale, base, extra=0): return scale * base + extra
        scaled.must_fail(extra=10)
    """)
    claims = project.claims(expect=1)
    assert {name: (claim["value"], claim["verdict"]) for name, claim in claims.items()} == {
        "scaled[0.5-one]": (0.5, "pass"),
        "scaled[0.5-two]": (1, "pass"),
        "scaled[3-one]": (3, "fail"),
        "scaled[3-two]": (6, "fail"),
    }
    assert [claim["controls"][0]["value"] for claim in claims.values()] == [10.5, 11, 13, 16]
    assert list(project.claims(*shlex.split(claims["scaled[0.5-two]"]["reproduce"])[2:])) == [
        "scaled[0.5-two]"
    ]
    assert len(project.claims("-k", "scaled", expect=1)) == 4

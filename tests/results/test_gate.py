import json

import pytest

SUITE = """
import json
V = json.loads(os.environ["VALUES"])

@claim(at_most(10), version=V.get("version", 1))
def size():
    uses_data("set", V.get("data", "a"))
    return skip("no disk") if V.get("skip") else V.get("size", 5)

@claim(at_least(90), unit="%")
def accuracy(seed): return V.get("accuracy", 95) + random.Random(seed).gauss(0, 0.1)

@claim(about(9.8, margin=1), better="higher")
def collapse(): return V.get("collapse", 97)

@claim(about(5, margin=2))
def centred(): return V.get("centred", 6)

@claim(at_least(0), seeds=3)
def undecided(seed): return V.get("undecided", 0) + (seed - 1)

@claim(at_least(1), timed=True, seeds=3)
def speed(seed): return V.get("speed", 10) + seed / 1000

if not V.get("gone"):
    @claim(exactly(1))
    def optional(): return 1 / V.get("divisor", 1)

if V.get("new"):
    @claim(exactly(1))
    def added(): return 2
"""


@pytest.fixture(scope="module")
def gate(shared_project):
    project = shared_project
    project.suite(SUITE)
    project.environment["VALUES"] = "{}"
    first = project.harness("run", expect=1)
    assert first.stdout.splitlines()[-1].startswith("Exit 1: mine.collapse (new failure)")
    assert "fail at 97" in project.harness("accept").stdout

    def run(*options, machine=None, **values):
        """The exit code and the findings, apart from the known failure."""
        named = {"HARNESS_MACHINE": machine} if machine else {}
        done = project.harness("run", "--json", *options, expect=None, VALUES=json.dumps(values), **named)
        assert done.stderr.splitlines()[-1].startswith(f"Exit {done.returncode}: ")
        findings = json.loads(done.stdout)["gate"]["findings"]
        return done.returncode, {f["id"][5:]: f["status"] for f in findings if f["status"] != "known failure"}

    return run


@pytest.mark.parametrize(
    ("values", "code", "findings"),
    [
        ({}, 0, {}),
        ({"accuracy": 94.5, "undecided": -50}, 1, {"undecided": "worse"}),
        (
            {"size": 4, "accuracy": 99, "centred": 4.5},
            0,
            dict.fromkeys(["size", "accuracy", "centred"], "better"),
        ),
        (
            {"size": 5.001, "accuracy": 92, "centred": 3.5, "collapse": 50, "speed": 9},
            1,
            dict.fromkeys(["size", "accuracy", "centred", "collapse", "speed"], "worse"),
        ),
        ({"size": 11, "collapse": 9.8}, 1, {"size": "turned", "collapse": "turned"}),
        (
            {"skip": 1, "gone": 1, "new": 1},
            1,
            {"size": "skipped", "optional": "gone", "added": "new failure"},
        ),
        ({"divisor": 0, "size": 11}, 3, {"optional": "error", "size": "turned"}),
        (
            {"size": 11, "data": "b", "speed": 5, "machine": "x"},
            0,
            dict.fromkeys(["size", "speed"], "not comparable"),
        ),
        ({"size": 11, "version": 2}, 0, {"size": "not comparable"}),
    ],
)
def test_the_exit_code_follows_the_baseline(gate, values, code, findings):
    assert gate(**values) == (code, findings)


def test_strict_allows_no_failure_and_nothing_undecided(gate):
    assert gate("--strict") == (1, {"collapse": "strict", "undecided": "strict"})


def test_a_claim_that_was_not_selected_is_not_gone(gate):
    assert gate("-k", "size", gone=1) == (0, {})


def test_a_baseline_edited_on_windows_reads_as_the_clean_one(gate, shared_project):
    clean = (shared_project.path / "baselines/quick.json").read_bytes()
    (shared_project.path / "windows.json").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"))
    assert gate("--baseline", "windows.json", "-k", "size", size=6) == (1, {"size": "worse"})


def test_a_deleted_suite_does_not_pass_unseen(project):
    for name in ("first", "second"):
        project.suite("@claim(exactly(1))\ndef one(): return 1", name)
    project.harness("run")
    project.harness("accept")
    (project.path / "suites/second.py").unlink()
    assert "second.one (gone)" in project.harness("run", expect=1).stdout
    project.harness("accept")
    project.harness("run")


def test_accept_keeps_what_the_run_left_out_and_refuses_errors(project):
    assert "holds no run" in project.refusal("accept")
    project.suite("@claim(exactly(1), each={'n': [1, 2]})\ndef f(n): return n / int(os.environ['D'])")
    project.harness("run", expect=1, D="1")
    project.harness("accept")
    project.harness("run", "-k", "f[2]", expect=1, D="2")
    project.harness("accept")
    project.harness("run", expect=3, D="0")
    assert "an error cannot be accepted" in project.refusal("accept")
    accepted = json.loads((project.path / "baselines/quick.json").read_text())["accepted"]
    assert [(claim["id"], claim["value"]) for claim in accepted] == [("mine.f[1]", 1), ("mine.f[2]", 1)]


def test_a_fall_that_three_seeds_cannot_confirm_is_named_without_gating(project):
    project.suite("""
        @claim(at_least(50), each={"fall": [0, 1]})
        def accuracy(seed, fall): return 95 + seed / 7 - fall * int(os.environ["LATER"]) * (2 + 3 * seed)
    """)
    project.harness("run", LATER="0")
    project.harness("accept")
    last = project.harness("run", LATER="1").stdout.splitlines()[-1]
    assert last.endswith("Too few seeds to tell for mine.accuracy[1]; `harness compare` draws more.")


def test_a_benchmark_that_crashes_is_an_error_and_one_that_skips_is_not(project):
    project.suite("@benchmark\ndef broken(): return lambda: 1 / 0\n@benchmark\ndef absent(): skip('no GPU')")
    gate = project.record("--benchmarks", expect=3)["gate"]
    assert [(f["id"], f["detail"]) for f in gate["findings"]] == [
        ("mine.broken", "ZeroDivisionError: division by zero")
    ]
    [run] = project.path.glob("results/2*")
    assert "mine.broken ended in error" in project.harness("compare", run, run, expect=3).stdout
    shown = project.harness("show", "mine.absent").stdout
    assert "-k mine.absent --benchmarks" in shown
    assert f"in run {run.name}: skipped: no GPU" in shown


def test_an_id_that_holds_the_projects_path_is_refused(project):
    project.suite("@claim(at_least(0), each={'file': [__file__]})\ndef size(file): return len(file)")
    assert "Give `each` a mapping" in project.refusal("run")

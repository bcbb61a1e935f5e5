"""The asv export, read back by asv itself."""

import json
import shutil
from itertools import pairwise

import pytest

from harness import about, at_least, at_most, claim
from harness.history.asv_names import scale_of

SUITE = """
import model

@claim(at_least(50), unit="%")
def accuracy(seed): return model.ACCURACY + random.Random(seed).gauss(0, 0.1)

@claim(at_most(100), each={"rate": [0.5]})
def perplexity(rate): return model.PERPLEXITY

@claim(at_most(1))
def sometimes_infinite(): return model.ODD

@claim(at_most(1))
def steady(): return 0.5
"""
STEPS = [(90, 20, 1), (90, 20, 1), (90, 20, "1e999"), (80, 20.6, 1), (80, 20.6, 1), (80, 20.6, 1)]


@pytest.fixture(scope="module")
def tracked(shared_project):
    """Six commits with a run each, and one run of uncommitted work."""
    project, commits = shared_project, []
    project.environment |= {"PYTHONDONTWRITEBYTECODE": "1", "HOME": str(project.scratch)}
    project.suite(SUITE)
    project.write("benchmarks/__init__.py", "")
    project.write(
        "benchmarks/registry.py",
        """
        from pathlib import Path
        from harness.history.asv_benchmarks import asv_benchmarks
        globals().update(asv_benchmarks(Path(__file__).parents[1]))
        """,
    )
    configuration = {"version": 1, "repo": ".", "branches": ["main"], "environment_type": "existing"}
    project.write(
        "asv.conf.json", json.dumps(configuration | {"results_dir": ".asv/results", "env_dir": ".asv/env"})
    )
    for step in STEPS:
        project.write("model.py", "ACCURACY, PERPLEXITY, ODD = {}, {}, {}".format(*step))
        commits.append(project.commit(f"Step <b>{len(commits)}"))
        project.harness("run", expect=None)
    project.write("model.py", "ACCURACY, PERPLEXITY, ODD = 60, 99, 1")
    assert project.record()["run"]["dirty"]
    project.git("checkout", "model.py")
    return commits, project.harness("history").stdout


def graph(project, name):
    [path] = [p for p in project.path.glob(f".asv/html/graphs/**/{name}.json") if "summary" not in p.parts]
    return [value for _, value in json.loads(path.read_text()) if value is not None]


def test_change_points_are_printed_with_their_commits(tracked):
    commits, printed = tracked
    rows = [line for line in printed.splitlines() if line.startswith("mine.")]
    assert [row.split()[0] for row in rows] == ["mine.accuracy", "mine.perplexity[0.5]"]
    assert all("worse" in row and f"{commits[3][:8]} Step <b>3" in row for row in rows)
    assert "runs of uncommitted work: 1" in printed


def test_the_site_draws_every_clean_finite_point(tracked, shared_project):
    assert graph(shared_project, "mine.track_perplexity_5b0_2e5_5d") == [step[1] for step in STEPS]
    assert graph(shared_project, "mine.track_accuracy") == pytest.approx(
        [1 / step[0] for step in STEPS], rel=0.01
    )
    assert len(graph(shared_project, "mine.track_sometimes_infinite")) == 5


def test_the_site_calls_lower_accuracy_and_three_percent_more_perplexity_regressions(tracked, shared_project):
    found = json.loads((shared_project.path / ".asv/html/regressions.json").read_text())["regressions"]
    assert sorted(entry[0].partition("_5b")[0] for entry in found) == [
        "mine.track_accuracy",
        "mine.track_perplexity",
    ]


def test_stock_asv_agrees_with_the_export(tracked, shared_project):
    project, commits = shared_project, tracked[0]
    listing = project.path / ".asv/results/benchmarks.json"

    def versions():
        return {
            name: entry["version"]
            for name, entry in json.loads(listing.read_text()).items()
            if name != "version"
        }

    ends = commits[0], commits[-1]
    table = project.harness("compare", *ends, "--factor", "1.02", "-m", "any", module="asv").stdout
    assert [row.split("|")[-2].strip() for row in table.splitlines() if row.startswith("| +")] == [
        "mine.track_accuracy",
        "mine.track_perplexity_5b0_2e5_5d",
    ]
    exported = versions()
    project.harness("machine", "--yes", "--machine", "box", module="asv")
    project.harness("run", "--set-commit-hash", commits[-1], "-m", "box", module="asv")
    assert versions() == exported
    [stored] = project.path.glob(f".asv/results/box/{commits[-1][:8]}-*.json")
    assert json.loads(stored.read_text())["results"]["mine.track_perplexity_5b0_2e5_5d"][0] == [20.6]


@pytest.mark.parametrize(
    ("target", "better", "worsening"),
    [
        (at_least(90), None, [100, 90, 1, 0, -5]),
        (at_least(-3), None, [-1, -3, -9]),
        (at_least(0.005), None, [0.1, 0.005, 0, -0.2]),
        (at_most(0.05), None, [0, 0.05, 3]),
        (at_most(-2), None, [-9, -2, 0, 4]),
        (about(5), None, [5, 5.5, 4, 9]),
        (about(9.8), "higher", [97, 50, 9.8]),
    ],
)
def test_in_asv_worse_is_always_higher_and_nothing_is_negative(target, better, worsening):
    @claim(target, better=better)
    def declared(): ...

    scaled = [scale_of(declared.spec).apply(value) for value in worsening]
    assert scaled[0] >= 0
    assert all(before < after for before, after in pairwise(scaled))


def test_a_folder_that_is_no_asv_site_is_not_deleted(tracked, shared_project, project):
    shutil.copytree(
        shared_project.path, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".asv")
    )
    notes = project.write(".asv/html/notes.txt", "mine")
    assert "would delete it" in project.refusal("history")
    assert notes.exists()


def test_nightly_jobs_in_fresh_clones_keep_one_history_on_the_remote(project):
    remote = project.path.parent / "remote.git"
    project.git("init", "-q", "--bare", "-b", "main", remote)
    project.suite("import model\n@claim(at_most(100))\ndef perplexity(): return model.PERPLEXITY")

    def clone(name):
        project.git("clone", "-q", remote, project.path.parent / name)
        project.git("checkout", "-q", "--detach", cwd=project.path.parent / name)
        return project.path.parent / name

    def push(perplexity):
        project.write("model.py", f"PERPLEXITY = {perplexity}")
        commit = project.commit()
        project.git("push", "-q", remote, "main")
        return commit

    first = push(20)
    jobs = [project.start("nightly", cwd=clone(name)) for name in ("a", "b")]
    assert [(job.communicate()[1], job.returncode) for job in jobs] == [("", 0)] * 2
    push(21)
    last = project.harness("nightly", cwd=clone("c"), expect=1).stdout
    assert f"the comparison with {first[:8]} gave 1" in last.splitlines()[-1]
    assert "Runs: 3. Series: 1. Change points: 1." in last
    assert len(project.git("ls-tree", "harness-history", cwd=remote).splitlines()) == 3
    assert "holds other work" in project.refusal("nightly", "--branch", "main", cwd=project.path.parent / "c")


def test_the_site_stays_out_of_git(project):
    project.suite("@claim(exactly(1))\ndef one(): return 1")
    project.commit()
    project.write(".gitignore", "results/\n__pycache__/\n")
    project.commit()
    project.harness("run")
    project.harness("history")
    assert project.git("status", "--porcelain") == ""

import signal
import zipfile

import pytest

SUITE = """
import model

@claim(at_least(50), unit="%")
def accuracy(seed): return model.ACCURACY + random.Random(seed).gauss(0, 5)

@claim(at_most(100))
def perplexity(): return model.PERPLEXITY

@claim(at_most(100))
def steady(): return 7
"""


def model(project, accuracy=90, perplexity=20, place="model.py"):
    project.write(place, f"ACCURACY, PERPLEXITY = {accuracy}, {perplexity}\n")


def changes(comparisons):
    return {name: comparison["change"] for name, comparison in comparisons.items()}


@pytest.fixture
def repository(project):
    project.suite(SUITE)
    model(project)
    project.commit()
    return project


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()
    }


def test_the_working_tree_is_compared_in_each_claims_direction_and_left_untouched(repository):
    model(repository, accuracy=87, perplexity=20.6)
    before = snapshot(repository.path)
    found = repository.comparisons("HEAD", "--markdown", "../comment.md", expect=1)
    assert changes(found) == {"accuracy": "worse", "perplexity": "worse", "steady": "same"}
    assert (found["accuracy"]["difference"], found["perplexity"]["ratio"]) == pytest.approx((-3, 1.03))
    assert "2 worse, 1 same" in (repository.path.parent / "comment.md").read_text()
    assert "is not a report" in repository.refusal("compare", "HEAD", "--markdown", "suites/mine.py")
    assert snapshot(repository.path) == before
    assert not list(repository.scratch.iterdir())

    repository.git("checkout", "-q", "--detach", repository.commit())
    assert changes(repository.comparisons("HEAD", "HEAD~1")) == {
        "accuracy": "better",
        "perplexity": "better",
        "steady": "same",
    }


@pytest.mark.parametrize("install", ["path", "finder"])
def test_each_side_imports_its_own_code_despite_an_editable_install(project, install):
    project.suite(SUITE)
    folder = project.path / ("src" if install == "path" else "elsewhere")
    model(project, place=folder / "model/__init__.py")
    project.commit()
    model(project, perplexity=30, place=folder / "model/__init__.py")
    hooks = {
        "path": f"import sys; sys.path.insert(0, {str(folder)!r})",
        "finder": f"""
            import sys
            from importlib.util import spec_from_file_location
            class Finder:
                @staticmethod
                def find_spec(name, path=None, target=None):
                    if name == "model":
                        return spec_from_file_location(name, "{folder}/model/__init__.py")
            sys.meta_path.append(Finder)
        """,
    }
    site = project.write("../site/sitecustomize.py", hooks[install]).parent
    found = project.comparisons("HEAD", "-k", "perplexity", expect=1, PYTHONPATH=str(site))
    assert (found["perplexity"]["base"], found["perplexity"]["head"]) == (20, 30)


def test_a_side_gets_an_environment_only_when_the_dependencies_differ(project):
    wheels = project.path.parent / "wheels"
    wheels.mkdir()
    for version in (1, 2):
        with zipfile.ZipFile(wheels / f"toy_dependency-{version}-py3-none-any.whl", "w") as wheel:
            info = f"toy_dependency-{version}.dist-info"
            wheel.writestr("toy_dependency.py", f"SIZE = {version}")
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: toy-dependency\nVersion: {version}\n"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")
    project.environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    project.suite("@claim(at_most(5))\ndef size():\n import toy_dependency\n return toy_dependency.SIZE")
    project.write("requirements.txt", "toy-dependency==1\n")
    project.commit()
    project.write("requirements.txt", "# Pinned.\r\ntoy-dependency==1\r\n")
    project.harness("compare", "HEAD", expect=3)
    assert not (project.cache / "environments").exists()
    project.write("requirements.txt", "toy-dependency==2\n")
    for _ in ("built", "cached"):
        found = project.comparisons("HEAD", expect=1)["size"]
        assert (found["base"], found["head"]) == (1, 2)
        for wheel in wheels.iterdir():
            wheel.unlink()


def test_renamed_and_redefined_benchmarks_are_listed_and_a_slower_one_is_worse(project):
    text = """
        @benchmark
        def {name}(): return lambda: None

        @benchmark(version={version})
        def redefined(): return lambda: None

        @benchmark
        def sleeps(): return lambda: time.sleep({pause})
    """
    project.suite(text.format(name="old", version=1, pause=0.001))
    project.commit()
    project.suite(text.format(name="new", version=2, pause=0.03))
    found = project.comparisons("HEAD", expect=1)
    assert {name: (c["change"], c["note"].partition(":")[0]) for name, c in found.items()} == {
        "old": ("not comparable", "only at base"),
        "new": ("not comparable", "only at head"),
        "redefined": ("not comparable", "redefined"),
        "sleeps": ("worse", "redefined"),
    }


def test_two_stored_records_compare_but_not_timings_from_two_machines(repository):
    repository.suite(SUITE + "@benchmark\ndef idle(): return lambda: None")
    repository.harness("run", "--benchmarks", "--out", "results/a", HARNESS_MACHINE="one")
    model(repository, perplexity=21)
    repository.harness("run", "--benchmarks", "--out", "results/b", HARNESS_MACHINE="two")
    found = repository.comparisons(*sorted(repository.path.glob("results/*/2*")), expect=1)
    assert changes(found) == {
        "accuracy": "same",
        "perplexity": "worse",
        "steady": "same",
        "idle": "not comparable",
    }


def test_stored_records_take_a_suite_by_its_file_and_name_what_is_missing(repository):
    repository.harness("run")
    [run] = repository.path.glob("results/2*")
    assert len(repository.comparisons(run, run, "--suite", "suites/mine.py")) == 3
    assert "Nearest: mine" in repository.refusal("compare", run, run, "--suite", "mien")
    assert "results/typo is none" in repository.refusal("compare", run, "results/typo")


def test_ignored_data_is_shared_on_request(repository):
    repository.suite("@claim(at_most(9))\ndef reads(): return int(Path('ignored/n').read_text())")
    repository.commit()
    repository.write("ignored/n", "3")
    assert "--share" in repository.comparisons("HEAD", expect=3)["reads"]["note"]
    assert repository.comparisons("HEAD", "--share", "ignored")["reads"]["change"] == "same"


def test_bad_input_gets_its_remedy(repository):
    assert "'nowhere' names no commit here. Check it" in repository.refusal("compare", "nowhere")
    assert "cannot start with a dash" in repository.refusal("compare", "--output=stolen")
    assert "git init" in repository.refusal("compare", "HEAD", cwd=repository.scratch)
    repository.write("model.py", "import missing_module")
    broken = repository.commit()
    model(repository)
    repository.commit()
    message = repository.refusal("compare", "HEAD~1")
    assert f"{broken[:8]} does not run: suites/mine.py:4: ModuleNotFoundError" in message
    shallow = repository.scratch / "shallow"
    repository.git("clone", "-q", "--depth", "1", repository.path.as_uri(), shallow)
    for command in (["compare", "HEAD~1"], ["history"], ["nightly"]):
        assert "git fetch --unshallow" in repository.refusal(*command, cwd=shallow)


@pytest.mark.parametrize("kind", ["claim(at_most(1))", "benchmark"])
def test_an_interrupt_leaves_no_copy_or_process(project, kind):
    began = project.path.parent / "began"
    project.suite(f"@{kind}\ndef stuck():\n Path({str(began)!r}).touch()\n subprocess.run(['sleep', '600'])")
    project.commit()
    run = project.start("compare", "HEAD")
    project.wait_until(began.exists)
    run.send_signal(signal.SIGINT)
    assert (run.communicate()[1], run.returncode) == ("Exit 130: interrupted.\n", 130)
    assert not list(project.scratch.iterdir())
    project.wait_until(lambda: not project.processes())


def test_bisect_names_the_first_worse_commit_and_steps_over_broken_ones(repository):
    commits = [repository.git("rev-parse", "HEAD")]
    for perplexity in (20, "(", 20, 25, "(", "1 / 0", 25):
        model(repository, perplexity=perplexity)
        commits.append(repository.commit())
    done = repository.harness("bisect", commits[0], "HEAD", "-k", "mine.perplexity")
    assert done.stdout.splitlines()[0] == commits[4]
    assert (
        "not shown to be worse"
        in repository.harness("bisect", commits[0], "HEAD", "-k", "steady", expect=2).stderr
    )
    assert "not an ancestor" in repository.refusal("bisect", "HEAD", commits[0], "-k", "steady")


def test_bisect_lists_the_suspects_when_a_broken_commit_hides_the_culprit(repository):
    suspects = []
    for perplexity in ("(", 25):
        model(repository, perplexity=perplexity)
        suspects.append(repository.commit()[:8])
    lines = repository.harness("bisect", "HEAD~2", "HEAD", "-k", "perplexity", expect=1).stdout.splitlines()
    assert [line.split()[1] for line in lines[:-1]] == suspects

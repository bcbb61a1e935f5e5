import pytest

SUITE = """
import dataclasses, enum, functools, threading
import trainer.steps

RATE = 2
LOCK = threading.Lock()

class Kind(enum.Enum):
    A = 1

@dataclasses.dataclass(frozen=True)
class Model:
    weight: float
    kind: Kind = Kind.A
    def doubled(self): return self.weight * 2

@artifact
def model(size):
    with open(os.environ["LOG"], "a") as log:
        log.write("built\\n")
    time.sleep(0.2)
    uses_data("table", "abc")
    return Model(trainer.steps.train(size) * RATE + int(Path("data.txt").read_text()) + settings().seed)

@claim(at_least(0), each={"again": [1, 2, 3]})
def quality(again):
    \"\"\"It is good.\"\"\"
    return model(10).weight
"""


@pytest.fixture
def cached(project):
    project.suite(SUITE)
    project.write("trainer/__init__.py", "SHIFT = 0")
    project.write("trainer/steps.py", "import trainer\ndef train(size): return size + trainer.SHIFT")
    project.write("data.txt", "100")
    log = project.write(project.scratch / "log", "")
    project.environment |= {"LOG": str(log), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*options):
        """The value, and how many times the model has been built by now."""
        claims = project.claims(*options).values()
        assert all(claim["data"] == {"table": "abc"} for claim in claims)
        [value] = {claim["value"] for claim in claims}
        return value, log.read_text().count("built")

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_key_covers_code_arguments_settings_and_data_and_nothing_else(project, cached):
    suite = project.path / "suites/mine.py"
    assert cached() == (120, 1)
    edit(suite, "It is good.", "It is very good.")
    edit(suite, "RATE = 2", "# A comment.\nRATE = 2")
    assert cached() == (120, 1)
    changes = [
        (suite, "RATE = 2", "RATE = 3", 130),
        (suite, "model(10)", "model(20)", 160),
        (project.path / "trainer/steps.py", "size +", "2 * size +", 220),
        (project.path / "trainer/__init__.py", "0", "1", 223),
        (project.path / "data.txt", "100", "200", 323),
    ]
    for builds, (path, old, new, value) in enumerate(changes, 2):
        edit(path, old, new)
        assert cached() == (value, builds)
    assert cached("--seed", "1") == (324, 7)


def test_the_metadata_of_an_editable_install_is_no_input(project, cached):
    metadata = project.write("mine.egg-info/entry_points.txt", "[console_scripts]")
    looks = "import importlib.metadata; importlib.metadata.entry_points(group='plugins')"
    edit(project.path / "suites/mine.py", "time.sleep(0.2)", looks)
    assert cached() == (120, 1)
    metadata.unlink()
    assert cached() == (120, 1)


def test_concurrent_runs_build_once(project, cached):
    runs = [project.start("run", "--jobs", "2") for _ in range(3)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0, 0]
    assert cached() == (120, 1)
    assert len(list(project.path.glob("results/*/result.json"))) == 4


def test_a_damaged_entry_is_rebuilt(project, cached):
    cached()
    [entry] = [path for path in project.cache.glob("artifacts/*/model-*") if not path.suffix]
    whole = entry.read_bytes()
    for builds, damaged in enumerate([b"", whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]], 2):
        entry.write_bytes(damaged)
        assert cached() == (120, builds)


def test_the_cache_can_be_inspected_and_cleared(project, cached):
    cached()
    foreign = project.write(project.cache / "environments/mine/notes.txt", "not the harness's")
    assert ["artifact", "model", "1"] in [
        row.split()[:3] for row in project.harness("cache").stdout.splitlines()
    ]
    assert "Nearest: model" in project.refusal("cache", "clear", "modle")
    assert "Entries removed: 1 " in project.harness("cache", "clear").stdout
    assert foreign.exists()
    assert cached() == (120, 2)


INDIRECT = """
import importlib
import held, memoised, optional, unrelated

def built(value):
    with open(os.environ["LOG"], "a") as log:
        log.write("built\\n")
    return value

@artifact
def on_import(): return built(held.N)

@artifact
def in_a_memoised_function(): return built(memoised.load())

@artifact
def sought(): return built(9 if Path("flag").exists() else 1)

@artifact
def sought_on_import(): return built(optional.N)

@artifact
def by_name(): return built(importlib.import_module("plugin").N)

@claim(at_least(0), each={"name": "on_import in_a_memoised_function sought sought_on_import by_name".split()})
def value(name):
    \"\"\"It is current.\"\"\"
    memoised.load(), importlib.import_module("plugin")  # so that no build sees these reads
    return globals()[name]()
"""


def test_inputs_that_a_build_does_not_open_itself_count_too(project):
    project.suite(INDIRECT)
    read = "int(open('{}').read())".format
    project.write("held.py", f"N = {read('a.txt')}")
    project.write("memoised.py", f"import functools\n@functools.cache\ndef load(): return {read('b.txt')}")
    project.write("optional.py", "from os.path import exists\nN = 9 if exists('other') else 1")
    project.write("plugin.py", "from deeper import N")
    project.write("unrelated.py", f"N = {read('c.txt')}")
    for name, text in {"a.txt": "1", "b.txt": "1", "c.txt": "1", "deeper.py": "N = 1"}.items():
        project.write(name, text)
    log = project.write(project.scratch / "log", "")
    project.environment |= {"LOG": str(log), "PYTHONDONTWRITEBYTECODE": "1"}

    def run():
        return [c["value"] for c in project.claims().values()], log.read_text().count("built")

    assert run() == ([1] * 5, 5)
    project.write("c.txt", "9")
    assert run() == ([1] * 5, 5)
    for name, text in {"a.txt": "9", "b.txt": "9", "flag": "", "other": "", "deeper.py": "N = 9"}.items():
        project.write(name, text)
    assert run() == run() == ([9] * 5, 10)
    (project.path / "flag").unlink()
    assert run() == ([9, 9, 1, 9, 9], 11)


def test_what_a_build_makes_for_itself_is_no_input(project, cached):
    work = "import shutil; Path('out').is_dir() or shutil.copytree('trainer', 'out', symlinks=True)"
    edit(project.path / "suites/mine.py", "time.sleep(0.2)", work)
    assert cached() == cached() == (120, 1)


def test_an_annotation_may_name_what_only_a_type_checker_imports(project, cached):
    edit(project.path / "suites/mine.py", "def model(size):", "def model(size: Unknown) -> Unknown:")
    edit(project.path / "suites/mine.py", "def quality(again):", "def quality(again: Unknown):")
    assert cached() == (120, 1)

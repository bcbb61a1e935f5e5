"""The wheel, used from an empty folder."""

import shutil
import subprocess
import sys
import zipfile

import pytest


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("harness", "suites", "baselines"):
        shutil.copytree(checkout / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(checkout / name, folder)
    sources = {str(path.relative_to(folder)) for path in folder.glob("*/**/*") if path.is_file()}
    build = [sys.executable, "-P", "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=folder, check=True, capture_output=True)
    return zipfile.ZipFile(next(folder.glob("dist/*.whl"))), sources


def test_the_wheel_holds_every_file_under_one_top_level_name(wheel):
    archive, sources = wheel
    expected = {name if name.startswith("harness/") else f"harness/{name}" for name in sources}
    assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_runs_from_an_empty_folder_against_its_packaged_baseline(wheel, project):
    installed = project.path.parent / "installed"
    wheel[0].extractall(installed)
    record = project.record("--suite", "trinity", PYTHONPATH=str(installed))
    assert (
        record["gate"]["summary"] == "Exit 0: nothing is worse than the packaged baseline (1 known failure)."
    )
    (installed / "harness/baselines/quick.json").unlink()
    project.harness("run", "--suite", "trinity", PYTHONPATH=str(installed), expect=1)

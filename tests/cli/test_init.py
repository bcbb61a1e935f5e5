import json
import shutil
import subprocess

import pytest


def test_init_gives_a_guarded_claim_and_overwrites_nothing(project):
    project.commit()
    assert "set the repository variable CLAIM_HARNESS" in project.harness("init").stdout
    assert "nothing is worse than baselines/quick.json" in project.harness("run").stdout
    suite = project.path / "suites/starter.py"
    suite.write_text(suite.read_text().replace("* 1000", "* 10"))
    assert "compresses[1] (turned)" in project.harness("run", expect=1).stdout

    files = [
        suite,
        project.path / "baselines/quick.json",
        project.write(".github/workflows/claims.yml", "mine"),
    ]
    before = [file.read_bytes() for file in files]
    assert "Added" not in project.harness("init").stdout
    assert [file.read_bytes() for file in files] == before


def test_init_in_a_subfolder_puts_the_workflow_where_github_looks(project):
    project.commit()
    folder = project.write("packages/my model/notes.txt", "").parent
    assert "no plain URL" in project.refusal("init", "--install-from", "x' }} $(id)", cwd=folder)
    project.harness("init", "--install-from", "git+https://example.org/harness.git@v1", cwd=folder)
    text = (project.path / ".github/workflows/claims.yml").read_text()
    assert 'working-directory: "packages/my model"' in text
    assert "'git+https://example.org/harness.git@v1'" in text
    assert json.loads((folder / "baselines/quick.json").read_text())["accepted"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflows_pass_actionlint(project, checkout):
    project.commit()
    project.harness("init")
    workflows = [*project.path.glob(".github/workflows/*"), *checkout.glob(".github/workflows/*")]
    assert len(workflows) > 2
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

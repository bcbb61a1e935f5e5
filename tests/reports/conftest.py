import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

# The text as a suite gives it, and as every report must show it.
MARKUP = (
    '</style></script><script>window.ran=1</script><img src="x.png" onerror="window.ran=1"> a|b \\| `c` ``` '
    "**d** _e_ ~~f~~ [g](h) ![i](j) &amp; ]]> [bold red]k[/] [/l] :smile: {{7*7}} 中文 "
)
GIVEN = MARKUP + "\x1b[35m\x1b]0;t\x07\x08\x9b\u202e\uffff"
SHOWN = MARKUP + r"\x1b[35m\x1b]0;t\x07\x08\x9b\u202e\uffff\x00"


@dataclass
class Project:
    """A user's folder in which one suite was run, accepted, changed and run again."""

    root: Path
    printed: str = ""

    @property
    def folder(self):
        return max((self.root / "results").glob("2*"))

    @property
    def record(self):
        return json.loads(self.read("result.json"))

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def start(self, *words, env=(), **options):
        terminal = ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
        variables = {name: value for name, value in os.environ.items() if name not in terminal}
        variables |= {
            "HARNESS_CACHE": str(self.root / "cache"),
            "ODD_TEXT": GIVEN,
            "TERM": "xterm",
            **dict(env),
        }
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [Path(sys.executable).with_name("harness"), *words]
        return subprocess.Popen(command, env=variables, **{"cwd": self.root, **streams, **options})

    def harness(self, *words, code=0, **options):
        """The command's standard output, or its standard error if it refused."""
        process = self.start(*words, **options)
        out, err = (stream.decode() for stream in process.communicate())
        assert process.returncode == code, out + err
        return err if code == 2 else out


def _project(factory, suite, last_code):
    project = Project(factory.mktemp(suite))
    (project.root / "suites").mkdir()
    shutil.copy(Path(__file__).with_name("suites") / f"{suite}.py", project.root / "suites")
    project.harness("run", "--jobs", "1", code=1)
    project.harness("accept")
    project.printed = project.harness(
        "run", "--jobs", "1", "--benchmarks", env={"LATER": "1"}, code=last_code
    )
    return project


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return _project(tmp_path_factory, "demo", 1)


@pytest.fixture(scope="session")
def odd(tmp_path_factory):
    return _project(tmp_path_factory, "odd", 3)


@pytest.fixture
def shown():
    return SHOWN

import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

PREAMBLE = "import os, random, subprocess, sys, time\nfrom pathlib import Path\nfrom harness import *\n"

# Tests run side by side, so an idle thread that spins takes a core from another test.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# Under nohup, or in a shell's background, these are ignored, and the commands under test would inherit that.
for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


class Project:
    """A user's folder, in which the real command runs with a cache and a temporary folder of its own."""

    def __init__(self, root):
        self.path, self.cache, self.scratch = root / "project", root / "cache", root / "scratch"
        self.path.mkdir(parents=True)
        self.scratch.mkdir()
        identity = {
            f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
        }
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("HARNESS", "PYTEST"))
            },
            **identity,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "HARNESS_CACHE": str(self.cache),
            "TMPDIR": str(self.scratch),
        }

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def suite(self, text, name="mine"):
        """Write a suite. Its own text starts on line 4."""
        return self.write(f"suites/{name}.py", PREAMBLE + textwrap.dedent(text).lstrip("\n"))

    def start(self, *arguments, module="harness", cwd=None, **environment):
        return psutil.Popen(
            [sys.executable, "-P", "-m", module, *map(str, arguments)],
            cwd=cwd or self.path,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def harness(self, *arguments, expect=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=600)
        assert expect in (None, process.returncode), f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def refusal(self, *arguments, **options):
        """The one line with which bad input is refused."""
        done = self.harness(*arguments, expect=2, **options)
        [line] = done.stderr.splitlines()
        assert line.startswith("Exit 2: ")
        return line

    def record(self, *arguments, **options):
        return json.loads(self.harness("run", "--json", *arguments, **options).stdout)

    def claims(self, *arguments, **options):
        """A run's claims by name."""
        return {c["id"].partition(".")[2]: c for c in self.record(*arguments, **options)["claims"]}

    def comparisons(self, *arguments, **options):
        report = json.loads(self.harness("compare", "--json", *arguments, **options).stdout)
        return {c["id"].partition(".")[2]: c for c in report["comparisons"]}

    def git(self, *arguments, cwd=None):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=cwd or self.path,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message="Change"):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
            self.write(".gitignore", "results/\n.asv/\n__pycache__/\nignored/\n")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def processes(self):
        """Live processes that a command run here has started."""
        found = []
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get("HARNESS_CACHE") == str(self.cache):
                found.append(process)
        return found

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """One project for a whole file of tests that only read it."""
    return Project(tmp_path_factory.mktemp("shared"))


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[1]

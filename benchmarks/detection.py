"""How many slowdowns `harness compare` and `asv continuous` find, and how long each takes.

A throwaway repository holds 25 functions of about 1 ms. Its second commit leaves 10 unchanged and gives five
each 3%, 5% and 15% more work. With --same, a commit is compared with itself, to count false alarms.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

EXTRA_WORK = [0] * 10 + [3] * 5 + [5] * 5 + [15] * 5
NAMES = [f"f{index:02}" for index in range(len(EXTRA_WORK))]
ROUNDS = 16_000
# By default asv flags only a change of 10%. At a factor of 1.02 it has the harness's tolerance.
TOOLS = ["harness", "asv", "asv-1.02"]
FUNCTION = """
def {name}():
    total = 0
    for i in range({rounds}):
        total += i * i % 7
    return total
"""
ASV_CONFIGURATION = {
    "version": 1,
    "project": "work",
    "repo": ".",
    "branches": ["main"],
    "environment_type": "virtualenv",
    # Copying the one file spares asv the cost of building a wheel for each commit.
    "build_command": [],
    "uninstall_command": [],
    "install_command": [
        'python -c "import shutil, site, sys; shutil.copy(sys.argv[1], site.getsitepackages()[0])" '
        "{build_dir}/work.py"
    ],
}


def make_repository(folder: Path) -> None:
    files = {
        "suites/calls.py": "import work\nfrom harness import benchmark\n"
        + "".join(f"\n@benchmark\ndef {name}():\n    return work.{name}\n" for name in NAMES),
        "benchmarks/__init__.py": "",
        "benchmarks/calls.py": "import work\n"
        + "".join(f"\ndef time_{name}():\n    work.{name}()\n" for name in NAMES),
        "asv.conf.json": json.dumps(ASV_CONFIGURATION),
    }
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run([*git, "init", "-q", "-b", "main"], cwd=folder, check=True)
    for extras in ([0] * len(NAMES), EXTRA_WORK):
        sizes = zip(NAMES, extras, strict=True)
        files["work.py"] = "".join(
            FUNCTION.format(name=n, rounds=ROUNDS * (100 + e) // 100) for n, e in sizes
        )
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        subprocess.run([*git, "add", "."], cwd=folder, check=True)
        subprocess.run([*git, "commit", "-q", "-m", "Work"], cwd=folder, check=True)


def tool(folder: Path, *arguments: str) -> str:
    environment = {**os.environ, "HOME": str(folder)}  # asv keeps its machine file there
    done = subprocess.run(
        [sys.executable, "-m", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode not in (0, 1):
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def with_harness(folder: Path, base: str) -> dict[str, str]:
    report = json.loads(tool(folder, "harness", "compare", base, "main", "--json"))
    return {item["id"].removeprefix("calls."): item["change"] for item in report["comparisons"]}


def with_asv(folder: Path, base: str, *options: str) -> dict[str, str]:
    output = tool(folder, "asv", "continuous", *options, base, "main")
    if "BENCHMARKS NOT SIGNIFICANTLY CHANGED" not in output and "SOME BENCHMARKS HAVE CHANGED" not in output:
        sys.exit(output)
    rows = re.findall(r"^\| ([+-]) .*calls\.time_(f\d+)", output, re.MULTILINE)
    return {name: "worse" if sign == "+" else "better" for sign, name in rows}


@contextmanager
def disturbance(processes: int) -> Iterator[None]:
    """Processes that work and rest in irregular bursts, as neighbours on a shared runner do."""
    program = """
import os, random, time
parent = os.getppid()
while os.getppid() == parent:
    end = time.monotonic() + random.uniform(0.01, 0.5)
    while time.monotonic() < end:
        sum(range(1000))
    time.sleep(random.uniform(0.01, 0.5))
"""
    running = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(processes)]
    try:
        yield
    finally:
        for process in running:
            process.kill()
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--disturbed", action="store_true", help="keep every core busy in bursts meanwhile")
    parser.add_argument("--same", action="store_true", help="compare a commit with itself")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--tools", nargs="+", default=TOOLS, choices=TOOLS)
    options = parser.parse_args()
    base = "main" if options.same else "main~1"
    slower = set() if options.same else {name for name, extra in zip(NAMES, EXTRA_WORK, strict=True) if extra}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_repository(folder)
        tools = {
            "harness": lambda: with_harness(folder, base),
            "asv": lambda: with_asv(folder, base),
            "asv-1.02": lambda: with_asv(folder, base, "--factor", "1.02"),
        }
        if options.tools != ["harness"]:  # asv's one-off set-up is not timed
            tool(folder, "asv", "machine", "--yes")
            tool(folder, "asv", "setup")
        with disturbance((os.cpu_count() or 1) * options.disturbed):
            for name in options.tools * options.runs:
                start = time.monotonic()
                changes = tools[name]()
                seconds = time.monotonic() - start
                found = sum(changes.get(key) == "worse" for key in slower)
                alarms = sum(
                    change in ("worse", "better") for key, change in changes.items() if key not in slower
                )
                print(f"{name}: {found} of {len(slower)} found, {alarms} false alarms, {seconds:.1f} s")


if __name__ == "__main__":
    main()

"""The engine's own costs, through the real command: start-up, many claims, parallel workers and history."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HEADER = "from harness import at_least, claim\n"
TRIVIAL = '''
@claim(at_least(0))
def claim{index}():
    """A number is not negative."""
    return {index}
'''
BUSY = '''
@claim(at_least(0))
def claim{index}():
    """A sum is not negative."""
    return sum(i * i % ({index} + 7) for i in range(12_000_000))
'''


def harness(folder: Path, *arguments: str) -> tuple[float, str]:
    """The seconds that the command takes, and what it prints."""
    start = time.monotonic()
    command = [str(Path(sys.executable).with_name("harness")), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.monotonic() - start, done.stdout


def write_suite(folder: Path, body: str, count: int) -> None:
    (folder / "suites").mkdir(exist_ok=True)
    (folder / "suites" / "many.py").write_text(HEADER + "".join(body.format(index=i) for i in range(count)))


def start(folder: Path) -> None:
    print(f"harness --help: {median(harness(folder, '--help')[0] for _ in range(7)):.2f} s")


def claims(folder: Path) -> None:
    for count in (200, 2000):
        write_suite(folder, TRIVIAL, count)
        print(f"{count} trivial claims: {median(harness(folder, 'run')[0] for _ in range(3)):.2f} s")


def workers(folder: Path) -> None:
    write_suite(folder, BUSY, 24)
    runs = [harness(folder, "run", "--json", "--jobs", jobs) for jobs in "12"]
    one, two = ([claim["value"] for claim in json.loads(output)["claims"]] for _, output in runs)
    print(
        f"24 busy claims: {runs[0][0]:.1f} s with one worker, {runs[1][0]:.1f} s with two "
        f"({runs[0][0] / runs[1][0]:.2f}×), {'identical' if one == two else 'different'} values"
    )


def history(folder: Path, runs: int = 1000) -> None:
    """One run of 100 claims, stored again under each of 1,000 commits, with a step in every tenth claim."""
    write_suite(folder, TRIVIAL, 100)
    record = json.loads(harness(folder, "run", "--json", "--out", "first")[1])
    commit = "commit refs/heads/main\ncommitter benchmark <benchmark@example.invalid> {} +0000\ndata 0\n\n"
    stream = "".join(commit.format(1_700_000_000 + 86_400 * day) for day in range(runs))
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, text=True, check=True)
    commits = subprocess.check_output(["git", "rev-list", "--reverse", "main"], cwd=folder, text=True).split()
    for index, name in enumerate(commits):
        record["run"] |= {"id": f"{index:04}", "commit": name, "dirty": False}
        for claim in record["claims"][::10] if index == runs // 2 else ():
            claim |= {"value": claim["value"] + 1, "samples": [claim["value"] + 1]}
        (folder / "results" / f"{index:04}").mkdir(parents=True)
        (folder / "results" / f"{index:04}" / "result.json").write_text(json.dumps(record))
    seconds, output = harness(folder, "history")
    print(f"history, asv's own step included: {seconds:.1f} s. {output.splitlines()[-2]}")


STEPS = {step.__name__: step for step in (start, claims, workers, history)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"of {', '.join(STEPS)}; all by default")
    for name in parser.parse_args().steps or STEPS:
        with tempfile.TemporaryDirectory() as scratch:
            STEPS[name](Path(scratch))

"""Every command's seconds, as a Markdown table: cold on a small input, then warm on it and on a large one.

Cold means that no kernel has been compiled. The text is source code from Python's standard library, which
nothing here was tuned on.
"""

import argparse
import os
import random
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

GPT2 = "distilbert/distilgpt2"
SUITE = '''
@claim(at_least(0))
def claim{index}(seed: int):
    """A sum is not negative."""
    return {value} + seed % 3 / 1000
'''

# Each runs in a folder where the earlier ones ran. The large folder's inputs are ten times the small one's.
COMMANDS = [
    "--help",
    "init",
    "list --suite suites/many.py",
    "run --suite suites/many.py",
    "show many.claim1",
    "accept",
    "validate baselines/quick.json",
    "report --to report.html",
    "history",
    "compare HEAD~1 HEAD --suite suites/many.py",
    "bisect HEAD~4 HEAD --suite suites/many.py -k many.claim0",
    "nightly --suite suites/many.py",
    "cache",
    "board teach lessons.csv --store board.db",
    "board chat --store board.db",
    "igla train --text text.txt --steps {steps} --restart --device {device}",
    "igla generate --tokens {tokens}",
    "score --model model.igla --text short.txt --device {device}",
    "trie distill --text text.txt --steps {steps} --device {device}",
    "trie generate --tokens {tokens}",
    "score --model model.trie --text text.txt",
    "score --model {model} --text short.txt --device {device}",
    "formats --model {model} --text short.txt --format gf16 --format mxfp8 --device {device}",
]


def source_text(size: int) -> str:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    return "".join(file.read_text(encoding="utf-8") for file in files)[:size]


def prepare(folder: Path, scale: int) -> None:
    """Texts, lessons, and five commits of a suite whose first claim gets worse in the last."""
    (folder / "suites").mkdir(parents=True)
    text, chance = source_text(20_000 * scale), random.Random(0)
    (folder / "text.txt").write_text(text, encoding="utf-8")
    (folder / "short.txt").write_text(text[: 600 * scale], encoding="utf-8")
    words = sorted({word for word in text.split() if word.isalpha()})
    prompts = [" ".join(chance.sample(words, 6)) for _ in range(200 * scale)]
    (folder / "lessons.csv").write_text("prompt,answer\n" + "".join(f"{p},{p[:9]}!\n" for p in prompts))
    (folder / "prompts.txt").write_text("\n".join(prompts))
    steps = ["init -q -b main", "init -q --bare ../remote.git", "remote add origin ../remote.git"]
    git(folder, *steps)
    for commit in range(5):
        values = [10 - 5 * (commit == 4), *range(1, 20 * scale)]
        claims = "".join(SUITE.format(index=index, value=value) for index, value in enumerate(values))
        (folder / "suites" / "many.py").write_text(f"from harness import at_least, claim\n{claims}")
        git(folder, "add suites", "commit -q --allow-empty -m Step")


def git(folder: Path, *commands: str) -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for command in commands:
        subprocess.run(["git", *identity, *command.split()], cwd=folder, check=True)


def seconds(command: str, folder: Path, caches: Path) -> float:
    for teacher in folder.glob("teacher-*.checkpoint"):
        teacher.unlink()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(caches / "numba"), "HARNESS_CACHE": str(caches)}
    with (folder / "prompts.txt").open() as prompts:
        start = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-P", "-m", "harness", *shlex.split(command)],
            cwd=folder,
            env=environment,
            stdin=prompts,
            capture_output=True,
            text=True,
        )
    taken = time.monotonic() - start
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:  # 1 is a finding, such as the regression
        sys.exit(f"harness {command} failed:\n{done.stderr}")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("globs", nargs="*", default=["*"], metavar="GLOB", help="such as 'igla *'")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--model", default=GPT2, help="a Hugging Face name, or a folder's absolute path")
    options = parser.parse_args()
    print("| `harness …` | Cold | Warm | Warm, ten times the input |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        runs = [(Path(scratch, name, "project"), n) for name, n in (("cold", 1), ("warm", 1), ("large", 10))]
        for folder, scale in runs:
            prepare(folder, scale)
        for index, command in enumerate(COMMANDS):
            if any(fnmatch(command, glob) for glob in options.globs):
                cells = []
                for folder, scale in runs:
                    line = command.format(steps=2 * scale, tokens=200 * scale, **vars(options))
                    cells.append(f"{seconds(line, folder, Path(scratch, str(index))):.2f}")
                print(f"| `{command}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""Start-up, reply time and memory of `harness board chat`, and its accuracy on CLINC150, through a pipe.

    python benchmarks/board.py teach FOLDER [SIZE]...   # build stores with `harness board teach`
    python benchmarks/board.py time FOLDER              # time a chat on a copy of each
    python benchmarks/board.py score FOLDER             # ask the CLINC150 store its test prompts
    python benchmarks/board.py recall FOLDER            # correct 100 facts once each, and ask them again
    python benchmarks/board.py kill FOLDER              # kill chats in mid-flow, and count what was lost

A store of SIZE facts is a hard case: the prompts differ in one word, and every answer is different.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from tabulate import tabulate

from harness.reference.board.lesson_files import write_lessons
from harness.reference.data.dialogue import dialogue

BOARD = [str(Path(sys.executable).with_name("harness")), "board"]
QUESTION = "what is the serial number of the machine in room {}"
TURNS = 500
FACTS = 100
KILLS = 30


def finish(process: subprocess.Popen[str]) -> tuple[float, float]:
    """Its CPU seconds and peak memory in MB (on Linux)."""
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def teach(folder: Path, sizes: list[int]) -> None:
    files = {f"facts-{n}": [(QUESTION.format(i), f"SN-{i}") for i in range(n)] for n in sizes}
    rows = []
    for name, lessons in (files or {"clinc150": list(dialogue(True).train)}).items():
        file, store = folder / f"{name}.jsonl", folder / f"{name}.sqlite"
        write_lessons(file, lessons)
        process = subprocess.Popen([*BOARD, "teach", file, "--store", store], text=True)
        rows.append([name, *finish(process), store.stat().st_size / 1e6])
    print(tabulate(rows, ["store", "CPU, s", "memory, MB", "file, MB"], "github", floatfmt=".1f"))


def timed(store: Path) -> list[object]:
    copy = shutil.copy(store, store.with_suffix(".copy"))
    os.sync()
    started = time.perf_counter()
    pipe = subprocess.PIPE
    chat = subprocess.Popen([*BOARD, "chat", "--store", copy], stdin=pipe, stdout=pipe, text=True, bufsize=1)

    def milliseconds(line: str) -> float:
        assert chat.stdin and chat.stdout
        before = time.perf_counter()
        chat.stdin.write(f"{line}\n")
        assert chat.stdout.readline()
        return 1000 * (time.perf_counter() - before)

    milliseconds("hello")
    row: list[object] = [store.stem, time.perf_counter() - started]
    prompts = [f"and {QUESTION.format(turn)}" for turn in range(TURNS)]
    if store.stem == "clinc150":
        prompts = [prompt for prompt, _ in dialogue(True).validation[::5][:TURNS]]
    pairs = [
        (milliseconds(f"/ask {p}"), milliseconds(f"No, the answer is {n}")) for n, p in enumerate(prompts)
    ]
    for times in zip(*pairs, strict=True):
        row.append(f"{median(times):.2f} / {quantiles(times, n=100)[-1]:.1f} / {max(times):.1f}")
    row.append(milliseconds("/forget") / 1000)
    milliseconds("/quit")
    row.append(round(finish(chat)[1]))
    Path(copy).unlink()
    return row


def score(folder: Path) -> None:
    test = dialogue(True).test
    for name, start in (("as typed", ""), ("after /ask", "/ask ")):
        copy = shutil.copy(folder / "clinc150.sqlite", folder / "clinc150.copy")
        lines = "".join(f"{start}{prompt}\n" for prompt, _ in test)
        replies = subprocess.check_output([*BOARD, "chat", "--store", copy], input=lines, text=True)
        right = sum(reply == answer for reply, (_, answer) in zip(replies.splitlines(), test, strict=True))
        print(f"{name}: {100 * right / len(test):.2f}% of {len(test):,}")


def corrections(numbers: range) -> str:
    return "".join(f"{QUESTION.format(n)}\nNo, the correct answer is SN-{n}\n" for n in numbers)


def talk(store: Path, lines: str) -> list[str]:
    return subprocess.check_output([*BOARD, "chat", "--store", store], input=lines, text=True).splitlines()


def known(store: Path, numbers: list[int], question: str = QUESTION) -> int:
    replies = talk(store, "".join(f"{question.format(n)}\n" for n in numbers))
    return sum(reply == f"SN-{n}" for reply, n in zip(replies, numbers, strict=True))


def recall(store: Path) -> None:
    """The chatter is long enough to replace every record in the sponge."""
    chatter = "".join(f"/ask {prompt}\n" for prompt, _ in dialogue(True).train[:8500])
    for when, lines in (("once all are taught", corrections(range(FACTS))), ("8,500 prompts later", chatter)):
        talk(store, lines)
        same, reworded = (known(store, [*range(FACTS)], q) for q in (QUESTION, "serial number for room {}"))
        print(f"{when}: {same} of {FACTS} as taught, {reworded} reworded")


def kill(store: Path) -> None:
    random, script, acknowledged = Random(0), store.with_suffix(".txt"), list[int]()
    for first in range(0, 1000 * KILLS, 1000):
        script.write_text(corrections(range(first, first + 1000)))
        with script.open() as lines:
            command = [*BOARD, "chat", "--store", str(store)]
            with subprocess.Popen(command, stdin=lines, stdout=subprocess.PIPE, text=True) as chat:
                assert chat.stdout
                output = chat.stdout.readline()
                time.sleep(random.random() / 10)
                chat.kill()
                output += chat.stdout.read()
        acknowledged += range(first, first + output.count("Learned"))
    lost = len(acknowledged) - known(store, acknowledged)
    print(f"{KILLS} kills: {lost} of {len(acknowledged):,} acknowledged lessons lost")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["teach", "time", "score", "recall", "kill"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", type=int, nargs="*", help="numbers of facts; without any, CLINC150")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.step == "teach":
        teach(options.folder, options.sizes)
    elif options.step == "score":
        score(options.folder)
    elif options.step in ("recall", "kill"):
        with TemporaryDirectory(dir=options.folder) as scratch:
            (recall if options.step == "recall" else kill)(Path(scratch) / "board.sqlite")
    else:
        spread = "ms: median / 99% / most"
        columns = [
            "store",
            "start-up, s",
            f"reply, {spread}",
            f"correction, {spread}",
            "/forget, s",
            "memory, MB",
        ]
        rows = [timed(store) for store in sorted(options.folder.glob("*.sqlite"))]
        print(tabulate(rows, columns, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()

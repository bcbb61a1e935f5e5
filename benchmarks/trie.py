"""How distilling grows with the text, and how well counted bytes predict a torch model's time.

    python benchmarks/trie.py distill TOKENS...   # each size in a process of its own
    python benchmarks/trie.py bandwidth

The text is the source of Python's standard library. The teacher is a Kneser-Ney 5-gram, which costs so little
that the time is the trie's own: a transformer's share, which is linear, would hide it.
"""

import argparse
import resource
import sysconfig
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from harness.suites._memory import normal, repeated
from tabulate import tabulate

from harness.reference.formats import FP16
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.rivals.kneser_ney import kneser_ney
from harness.reference.substrate.trie_distill import distill

BUDGET = 328_000  # a tenth of the suites' teacher
TEACHER_TOKENS = 500_000


def source(size: int) -> bytes:
    text = bytearray()
    for file in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if len(text) < size and "site-packages" not in file.parts:
            text += file.read_bytes()
    if len(text) < size:
        raise SystemExit(f"the standard library has only {len(text):,} bytes")
    return bytes(text[:size])


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6  # on Linux


def distil(size: int) -> list[float]:
    tokens = np.frombuffer(source(max(size, TEACHER_TOKENS)), np.uint8).astype(np.int64)
    teacher = kneser_ney(tokens[:TEACHER_TOKENS], 256, order=5)
    distill(teacher, ByteTokenizer(), tokens[:1000], BUDGET)  # loads the kernels
    before, started = peak_megabytes(), time.perf_counter()
    content = distill(teacher, ByteTokenizer(), tokens[:size], BUDGET)
    return [size, time.perf_counter() - started, before, peak_megabytes(), len(content)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["distill", "bandwidth"])
    parser.add_argument("sizes", nargs="*", type=int, default=[100_000, 1_000_000, 10_000_000])
    options = parser.parse_args()
    if options.what == "bandwidth":
        from harness.suites._predicted import predicted_times  # imports torch

        table = predicted_times(repeated(FP16.encode(normal())))
        print(tabulate(table.rows, table.columns, "github", floatfmt=".1f"))
        return
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = list(pool.map(distil, options.sizes))
    columns = ["tokens", "seconds", "peak MB before", "peak MB", "bytes in the trie"]
    print(tabulate(rows, columns, "github", floatfmt=".2f", intfmt=","))


if __name__ == "__main__":
    main()

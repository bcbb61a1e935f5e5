"""The time of every named format and rounding mode over that of GF16 with ties to even.

    python benchmarks/codec.py [COUNT]...   # float32 values per call

The first run compiles each kernel, which the timings leave out.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np
from tabulate import tabulate

from harness.reference.formats import FORMATS, GF16
from harness.reference.formats.base import ROUNDINGS
from harness.runner.timing import batch_size, time_calls

COUNTS = 2**16, 2**24
TURNS = 5


def slowdown(ours: Callable[[], object], reference: Callable[[], object]) -> float:
    """The median ratio over short turns, since `race` would take minutes for so many pairs."""
    ours()
    reference()
    calls = batch_size(time_calls(reference))
    return median(time_calls(ours, calls) / time_calls(reference, calls) for _ in range(TURNS))


def table(job: str, count: int) -> str:
    values = np.random.default_rng(0).standard_normal((count // 1024, 1024), dtype=np.float32)
    reference = partial(getattr(GF16, job), values)
    rows = []
    for name, fmt in FORMATS.items():
        calls = [partial(getattr(replace(fmt, rounding=mode), job), values) for mode in ROUNDINGS]
        rows.append([name, *(slowdown(call, reference) for call in calls)])
    return tabulate(rows, [f"{job}, {values.size:,} values", *ROUNDINGS], "github", floatfmt=".2f")


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or COUNTS):
        for job in ("round", "encode"):
            print(table(job, count), end="\n\n")

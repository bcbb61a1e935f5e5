"""Every `@benchmark` of the suites, under pytest-benchmark. `make bench` runs this file."""

from pathlib import Path

import pytest

from harness.claims.collect import collect
from harness.claims.declare import Benchmark
from harness.claims.suites import find_suites

DECLARED = [item for suite in find_suites(["all"], Path.cwd()) for item in collect(suite).values()]


@pytest.mark.parametrize(
    "item", [i for i in DECLARED if isinstance(i, Benchmark)], ids=lambda item: item.spec.id
)
def test_time(benchmark, item):
    timed = item()
    timed()  # compilation is not what is timed
    benchmark.group = item.spec.suite
    benchmark(timed)

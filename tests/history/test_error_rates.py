"""The comparison's own sequential loop, on simulated timings."""

import math
import random
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from harness import benchmark
from harness.history import pairing
from harness.results.changes import ERROR


@benchmark
def simulated(): ...


@pytest.fixture
def compare(monkeypatch):
    """Compare benchmarks with these true ratios. Each process runs at a speed of its own, and some stall."""
    noise = random.Random(0)

    def run(ratios, spread):
        def process():
            return math.exp(noise.gauss(0, spread)) * (1.3 if noise.random() < 0.01 else 1)

        def time_pairs(timings, count, *_, **__):
            for timing in timings:
                timing.pairs += [(process(), ratios[int(timing.spec.id)] * process()) for _ in range(count)]

        monkeypatch.setattr(pairing, "_time_pairs", time_pairs)
        monkeypatch.setattr(pairing, "_pair", lambda *_: nullcontext(SimpleNamespace(calibrate=id)))
        specs = [replace(simulated.spec, id=str(index)) for index in range(len(ratios))]
        question = SimpleNamespace(budget=math.inf)
        return pairing.compare_benchmarks(specs, None, question, ERROR / len(specs), id)

    return run


# At the wider spread the tolerance no longer hides anything, and the interval alone must hold the error.
@pytest.mark.parametrize("spread", [0.025, 0.3])
def test_identical_code_raises_an_alarm_in_at_most_one_run_of_a_hundred(compare, spread):
    runs = [compare([1] * 10, spread) for _ in range(700)]
    assert sum(any(c.change in ("worse", "better") for c in run) for run in runs) <= 7


def test_slowdowns_are_found_and_only_the_undecided_are_sampled_further(compare):
    large, small, faster = compare([2, 1.05, 0.9], 0.025)
    assert [c.change for c in (large, small, faster)] == ["worse", "worse", "better"]
    assert large.samples < small.samples
    assert small.interval[0] / small.base < 0.05 < small.interval[1] / small.base


def test_on_a_noisy_machine_only_what_looks_worse_gets_the_last_pairs(compare):
    results = compare([0.9] * 5 + [1.2] * 5, 0.35)
    assert {c.samples for c in results[:5] if c.change == "inconclusive"} == {80}
    assert ("worse", 160) in [(c.change, c.samples) for c in results[5:]]
    assert not any(c.note for c in results)

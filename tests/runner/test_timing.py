import sys
from types import SimpleNamespace

import pytest

from harness.runner import timing


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: now.seconds))
    return now


def test_a_race_takes_turns_so_that_a_drifting_machine_favours_neither_side(clock):
    def work(cost):
        clock.seconds += cost * (1 + clock.seconds)

    seconds = timing.race(fast=lambda: work(0.001), slow=lambda: work(0.003))
    assert seconds["slow"] / seconds["fast"] == pytest.approx(3, rel=0.1)


def test_the_timer_waits_for_the_gpu(clock, monkeypatch):
    queued = [5.0]

    def synchronize():
        clock.seconds += sum(queued)
        queued.clear()

    cuda = SimpleNamespace(is_initialized=lambda: True, synchronize=synchronize)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    assert timing.time_calls(lambda: queued.append(2.0), 3) == 2.0

import random
from datetime import datetime
from statistics import median

import pytest
from msgspec.structs import asdict

from harness import benchmark
from harness.claims.spec import Result
from harness.history.change_points import change_points
from harness.history.series import Point, Series


@benchmark
def simulated(): ...


def steps(levels, noise):
    """Where a series of timings, each the median of five noisy processes, is said to step."""
    empty = {"interval": None, "reason": "", "output": "", "evidence": {}, "data": {}, "machine": "box"}
    latest = Result(
        **asdict(simulated.spec), value=1, samples=[], seeds=[], duration=0, peak_memory=0, **empty
    )
    runs = [[level * noise.gauss(1, 0.04) for _ in range(5)] for level in levels]
    points = {str(i): Point(median(run), run, [], datetime.min, ("", ())) for i, run in enumerate(runs)}
    return [int(step.after) for step in change_points(Series(latest, points), points)]


@pytest.mark.parametrize("length", [2, 4, 20])
def test_noise_is_no_step_and_a_step_is_found(length):
    noise, half = random.Random(length), length // 2
    assert sum(bool(steps([1] * length, noise)) for _ in range(100)) <= 3
    assert sum(steps([1] * half + [1.25] * half, noise) == [half] for _ in range(100)) >= 90

import numpy as np
import pytest
from scipy import stats

from harness import about, at_least, at_most, exactly
from harness.claims.sequential import error_share, looks, mean_interval
from harness.claims.verdicts import decide, judge, seeds_needed

TRIALS = 3000


def simulate(truth, target, cap):
    """The verdict and the seeds used, in each of many runs with unit normal noise."""
    outcomes = []
    for noise in np.random.default_rng(cap).standard_normal((TRIALS, cap)):
        values, used = (truth + noise).tolist(), []
        verdict = decide(
            lambda n, values=values, used=used: used.append(n) or values[:n], target, cap
        ).verdict
        outcomes.append((verdict, used[-1]))
    return outcomes


@pytest.mark.parametrize("cap", [3, 10, 40])
@pytest.mark.parametrize(("truth", "wrong"), [(1e-9, "pass"), (-1e-9, "fail")])
def test_a_truth_beside_the_bound_is_misjudged_at_most_one_time_in_twenty(truth, wrong, cap):
    share = np.mean([verdict == wrong for verdict, _ in simulate(truth, at_most(0), cap)])
    assert 0.005 < share <= 0.05


def test_both_bounds_of_a_narrow_target_together_stay_within_the_error():
    assert np.mean([verdict == "fail" for verdict, _ in simulate(0, about(0, margin=1e-9), 10)]) <= 0.05


@pytest.mark.parametrize(("truth", "right"), [(-5, "pass"), (5, "fail")])
def test_five_deviations_clear_takes_five_seeds_or_fewer(truth, right):
    verdicts, seeds = zip(*simulate(truth, at_most(0), 10), strict=True)
    assert set(verdicts) == {right}
    assert np.mean(seeds) <= 5


@pytest.mark.parametrize("cap", [2, 3, 4, 5, 10, 33, 1000])
def test_the_looks_spend_the_whole_error_once(cap):
    planned = looks(cap)
    assert planned[-1] == cap
    assert sum(error_share(size, planned) for size in planned) == pytest.approx(1)


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(3, 2, 7).tolist()
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.99)
    assert mean_interval(values, 0.01) == pytest.approx(tuple(expected))


def test_identical_values_decide_only_from_five_seeds():
    assert judge([1.0] * 3, at_least(0), 10).verdict == "inconclusive"
    assert judge([1.0] * 5, at_least(0), 10).verdict == "pass"
    assert decide(lambda n: [1.0] * n, at_least(0), 4).verdict == "inconclusive"


def test_values_that_differ_by_rounding_alone_count_as_identical():
    one_more_right = [(right + 1) / 100 - right / 100 for right in range(9700, 9705)]
    assert len(set(one_more_right[:3])) > 1
    assert judge(one_more_right[:3], at_least(0), 10).verdict == "inconclusive"
    assert seeds_needed(one_more_right[:3], at_least(0)) == 5
    assert judge(one_more_right, at_least(0), 10).verdict == "pass"


def test_values_whose_sum_overflows_are_judged():
    assert judge([1.0e308, 1.01e308, 1.02e308], at_most(30), 10).verdict == "fail"


def test_the_seeds_needed_would_decide():
    pattern = [-0.7, 1.3]
    needed = seeds_needed(pattern * 5, at_least(0))
    assert decide(lambda n: (pattern * n)[:n], at_least(0), 10).verdict == "inconclusive"
    assert decide(lambda n: (pattern * n)[:n], at_least(0), needed).verdict == "pass"
    assert seeds_needed([-1, 1] * 5, at_least(0)) is None


@pytest.mark.parametrize(
    ("target", "inside", "outside"),
    [
        (at_most(2), 2, np.nextafter(2, 3)),
        (at_least(2), 2, np.nextafter(2, 1)),
        (exactly(0.1), 0.1, np.nextafter(0.1, 1)),
        (about(0.7, margin=0.1), 0.8, 0.8000001),
        (about(-50), -55, -55.001),
    ],
)
def test_bounds_are_included_and_nothing_beyond(target, inside, outside):
    assert [judge([value], target, 1).verdict for value in (inside, outside)] == ["pass", "fail"]

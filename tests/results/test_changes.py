import numpy as np
import pytest
from scipy import stats

from harness import at_least, claim
from harness.results.changes import compare_paired, compare_unpaired


@claim(at_least(0))
def accuracy(seed): ...


@pytest.mark.parametrize(("examples", "divisor"), [(20, 1), (20, 20), (50, 0.5)])
def test_three_differences_that_agree_by_luck_on_a_coarse_scale_raise_no_alarm(examples, divisor):
    runs, allowed = 4000, 0.01 / 20
    scores = np.random.default_rng(0).binomial(examples, 0.5, (runs, 2, 3)) / divisor
    changes = [compare_paired(accuracy.spec, base, head, allowed).change for base, head in scores.tolist()]
    assert changes.count("worse") + changes.count("better") <= stats.binom.ppf(0.99, runs, allowed)


@pytest.mark.parametrize(("base", "shift"), [([900, 1003, 1150], -100), ([0.91372, 0.85231, 0.88817], -0.03)])
def test_one_shift_on_a_fine_scale_is_found_from_three_seeds(base, shift):
    found = compare_paired(accuracy.spec, base, [value + shift for value in base], 0.01 / 20)
    assert found.change == "worse"
    assert compare_paired(accuracy.spec, base, base, 0.01 / 20).change == "same"


@pytest.mark.parametrize("scale", [1, 1e200])
def test_independent_samples_get_welchs_interval_at_any_size(scale):
    base, head = [3.0, 4.5, 5.0, 4.1], [7.0, 9.5, 6.0]
    expected = stats.ttest_ind(head, base, equal_var=False).confidence_interval(0.99)
    found = compare_unpaired(
        accuracy.spec, *([scale * value for value in side] for side in (base, head)), 0.01
    )
    assert found.interval == pytest.approx([scale * end for end in expected])

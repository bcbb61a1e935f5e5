"""The IGLA ablations, on trainings of a few steps: their fairness, and what a divergence does to them."""

import json
import math
import random
import subprocess
import sys
from dataclasses import asdict, replace

import pytest
from harness.suites import _igla_arms as arms
from harness.suites import _igla_jepa, _igla_tuning, closures, igla

from harness.claims.context import Settings, evaluating
from harness.reference.golden import ALPHA_PHI, PHI
from harness.reference.igla.proposal import IGLA
from harness.reference.lm.recipe import Recipe

ABLATIONS = [igla.mask_keeps_loss, igla.scale_helps, igla.init_helps, igla.schedule_helps]
TRAINED = [*ABLATIONS, igla.recipe_helps, igla.jepa_learns_language, closures.learning_rate]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("igla")
    words = random.Random(0).choices(["golden", "ratio", "mask", "of", "the", "rule"], k=150)
    (folder / "text.txt").write_text(" ".join(words))
    return folder


@pytest.fixture
def measure(folder, monkeypatch):
    """Evaluate a claim's first sample on a tiny model, whose recipe has these fields."""
    monkeypatch.setenv("HARNESS_CACHE", str(folder / "cache"))
    tiny = {"width": 8, "heads": 2, "feed_forward": 8, "context": 32}
    for module in (_igla_tuning, arms, _igla_jepa):
        monkeypatch.setattr(module, "SMALL", replace(module.SMALL, **tiny))
        monkeypatch.setattr(module, "STRIDE", tiny["context"])
    monkeypatch.setattr(arms, "SMALL_IGLA", replace(arms.SMALL_IGLA, **tiny))
    monkeypatch.setattr(_igla_tuning, "MOST_MOVES", 1)

    def measure(claim, **fields):
        base = replace(_igla_tuning.BASE, steps=3, batch=1, warmup=1, **fields)
        monkeypatch.setattr(_igla_tuning, "BASE", base)
        with evaluating(Settings("full", text=str(folder / "text.txt")), detailed=True) as notes:
            return claim(0), notes

    return measure


def test_the_counted_claims_match_counts_made_another_way():
    distances = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
    assert igla.mask_density() == pytest.approx(100 * 11 / 512)
    assert igla.mask_reduction_nominal() == pytest.approx(512 / 11)
    assert igla.mask_reduction_causal() == pytest.approx(131_328 / sum(512 - d for d in distances))

    wanted, row, differences = sum(1 << d for d in distances), 1, []
    for _ in range(512):
        differences.append(((row ^ wanted) >> 1).bit_count())
        row = (row | row << 1) & ~(row & row << 1 & row >> 1)  # Rule 110, on the bits of an integer
    assert igla.rule110_gives_mask() == min(differences)


@pytest.mark.parametrize("lowest", [1 / 8, 1 / 2, 1, 2, 8])
def test_the_search_ends_with_a_worse_rate_on_each_side_of_the_best(lowest):
    losses = _igla_tuning.climb(lambda rate: math.log(rate / lowest) ** 2, 1)
    assert _igla_tuning.best(losses) == lowest
    assert {lowest / 2, lowest * 2} <= losses.keys()


def test_the_search_backs_away_from_rates_that_diverge():
    losses = _igla_tuning.climb(lambda rate: 5.5 if rate > 0.3 else 2 - rate, 1)
    assert _igla_tuning.best(losses) == 1 / 4


def test_the_other_reading_of_the_schedule_keeps_tau_at_its_printed_length():
    recipe = arms.UnscaledDecay.of(Recipe(steps=300, schedule="phi", learning_rate=ALPHA_PHI))
    assert recipe.rate(20 + 100, 300) == pytest.approx(ALPHA_PHI * PHI ** (-100 / 228.9), rel=1e-5)


@pytest.mark.parametrize(
    ("claim", "field", "value", "sign"),
    [
        (igla.mask_keeps_loss, "distances", IGLA.distances, 1),
        (igla.scale_helps, "attention_scale", IGLA.attention_scale, -1),
        (igla.init_helps, "deviations", IGLA.deviations, -1),
        (igla.schedule_helps, "schedule", "phi", -1),
    ],
    ids=["mask", "scale", "init", "schedule"],
)
def test_an_ablation_changes_one_thing_and_tunes_both_sides(measure, monkeypatch, claim, field, value, sign):
    sides = []
    real = arms.excess_loss
    monkeypatch.setattr(arms, "excess_loss", lambda *given: sides.extend(given[:2]) or real(*given))
    measured, notes = measure(claim)

    idea, rival = (asdict(arm.architecture) | asdict(arm.recipe) for arm in sides)
    assert {name for name in idea if idea[name] != rival[name]} - {"learning_rate", "adam_rate"} == {field}
    assert idea[field] == value
    assert all(arm.tried[arm.recipe.learning_rate] == min(arm.tried.values()) for arm in sides)
    rival_row, idea_row, *_ = notes.evidence["first seed"].rows
    assert measured == sign * (idea_row[-1] - rival_row[-1]) != 0
    assert not notes.withheld


def test_alpha_is_judged_under_the_optimiser_where_it_trails_least(measure):
    measured, notes = measure(closures.learning_rate)
    kindest, seeds, best_rate, *_ = min(
        notes.evidence["on the development split"].rows, key=lambda row: row[-1]
    )
    assert seeds == 3
    assert {ALPHA_PHI / 2, ALPHA_PHI, ALPHA_PHI * 2} <= dict(notes.evidence["sweeps"].series[kindest]).keys()
    rival, proposed = notes.evidence["first seed"].rows
    assert (rival[1:3], proposed[1:3]) == ([kindest, best_rate], [kindest, ALPHA_PHI])
    assert measured == proposed[-1] - rival[-1] != 0


def test_the_recipe_as_written_keeps_its_own_rate_under_every_optimiser(measure):
    measured, notes = measure(igla.recipe_helps)
    standard, *written = notes.evidence["first seed"].rows[:4]
    assert {tuple(row[1:3]) for row in written} == {
        (name, ALPHA_PHI) for name in arms.OPTIMIZER_NAMES.values()
    }
    assert measured == standard[-1] - written[0][-1] != 0


def test_jepa_is_scored_through_its_probe_beside_an_untrained_encoder(measure):
    measured, notes = measure(igla.jepa_learns_language)
    rival, probed, untrained = notes.evidence["first seed"].rows
    assert measured == probed[1] - rival[1] != 0
    assert probed[3:] != untrained[3:] and untrained[2] is None


@pytest.mark.parametrize("claim", [*TRAINED, igla.gf16_keeps_loss], ids=lambda claim: claim.spec.id)
def test_when_every_training_diverges_a_claim_has_a_value_and_cannot_pass(measure, claim):
    value, notes = measure(claim, weight_decay=1e30)
    assert value == (math.log(256) if claim is igla.gf16_keeps_loss else 0)
    assert any("diverged" in reason for reason in notes.withheld)


SUITE = """
from harness import at_least, claim
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Recipe
from harness.suites import _igla_arms as arms

shape = Architecture(width=8, heads=2, feed_forward=8, layers=1)
sound = arms.Arm("the sound arm", shape, Recipe(steps=30, batch=1, warmup=1, learning_rate=0.03))
wild = sound.but("the wild arm", Recipe(steps=30, batch=1, warmup=1, learning_rate=1e30))

@claim(at_least(0.005), seeds=3)
def idea_diverges(seed):
    return -arms.excess_loss(wild, sound, seed)

@claim(at_least(0.005), seeds=3)
def rival_diverges(seed):
    return -arms.excess_loss(sound, wild, seed)
"""


def test_a_diverged_idea_fails_and_beating_a_diverged_rival_shows_nothing(folder, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(folder / "cache"))
    (folder / "trial.py").write_text(SUITE)
    command = ["run", "--suite", "trial.py", "--text", "text.txt", "--jobs", "1", "--json"]
    done = subprocess.run([sys.executable, "-m", "harness", *command], cwd=folder, capture_output=True)
    idea, rival = json.loads(done.stdout)["claims"]
    assert (done.returncode, idea["verdict"], rival["verdict"]) == (1, "fail", "inconclusive")
    assert "the wild arm diverged" in idea["reason"] and "the wild arm diverged" in rival["reason"]
    assert idea["evidence"]["first seed"]["rows"][1][::3] == ["the wild arm (diverged)", math.log(256)]

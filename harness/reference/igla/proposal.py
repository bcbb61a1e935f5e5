"""IGLA's architecture and recipe as proposed, and the ordinary model of the same shape."""

from dataclasses import replace

from harness.reference.golden import ALPHA_PHI, PHI, SECTOR_DEVIATIONS, WARMUP_STEPS, fibonacci
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Recipe

from .masks import FIBONACCI_DISTANCES

STANDARD = Architecture(
    vocabulary=50_257,
    context=512,
    width=fibonacci(12),
    heads=fibonacci(6),
    feed_forward=fibonacci(13),
    layers=7,
)

PHI_SCALE: float = STANDARD.head_width ** (-1 / PHI)

IGLA = replace(
    STANDARD, distances=FIBONACCI_DISTANCES, attention_scale=PHI_SCALE, deviations=SECTOR_DEVIATIONS
)

# The proposal names no optimiser, and gives the 10,000 steps only through τ = 228.9.
PROPOSED_RECIPE = Recipe(steps=10_000, learning_rate=ALPHA_PHI, schedule="phi", warmup=WARMUP_STEPS)

"""The picture of a training run."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def loss_plot(losses: list[float], levels: dict[str, float]) -> bytes:
    """A PNG of each step's loss and its running mean, with a labelled line at each of `levels`."""
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes, steps = figure.subplots(), np.arange(1, len(losses) + 1)
    span = len(losses) // 20
    axes.plot(steps, losses, "-" if span else ".-", alpha=0.3 if span > 1 else 1, label="training, each step")
    if span > 1:
        means = np.convolve(losses, np.full(span, 1 / span), "valid")
        axes.plot(steps[: len(means)] + (span - 1) / 2, means, "C0", label=f"training, mean of {span} steps")
    for colour, (label, level) in enumerate(levels.items(), start=1):
        axes.axhline(level, color=f"C{colour}", linestyle="--", label=f"{label}: {level:.2f}")
    axes.set(xlabel="step", ylabel="loss, nats per token")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()

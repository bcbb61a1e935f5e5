"""A comparison of number formats as a table, as JSON, and as a plot of quality against size."""

from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import msgspec
from tabulate import tabulate

from .rounding import FormatComparison

_FLOOR = 1e-8  # nats; where the plot's logarithmic axis turns linear, so that a divergence of 0 has a place


def as_json(comparison: FormatComparison, tolerance: float) -> str:
    """Strict JSON: what is not finite is null."""
    best = comparison.smallest_within(tolerance)
    record = {**asdict(comparison), "tolerance": tolerance, "smallest": best.name if best else None}
    return msgspec.json.encode(record).decode()


def as_text(comparison: FormatComparison, tolerance: float) -> str:
    base = comparison.unrounded
    rows: list[tuple[object, ...]] = [
        (f"as stored ({comparison.stored_as})", comparison.stored_bytes, base.bits_per_byte, None, None, None)
    ]
    rows += [(x.name, x.bytes, x.bits_per_byte, x.kl, x.overflowed, x.zeroed) for x in comparison.formats]
    headers = ["format", "bytes", "bits per byte", "divergence", "overflowed", "zeroed"]
    lines = [
        f"{comparison.parameters:,} parameters; {base.bytes:,} bytes of text in {base.tokens:,} tokens; "
        f"window {base.window}, stride {base.stride}",
        "Matrices are rounded; biases and norms stay as stored."
        if comparison.matrices_only
        else "Every parameter is rounded. --matrices-only spares biases and norms.",
        "",
        tabulate(rows, headers, floatfmt=["", "", ".4f", ".2e"], intfmt=",", missingval="-"),
        "",
        *(f"{x.name} has no score. {x.failure}" for x in comparison.formats if x.failure),
    ]
    if comparison.stored_bytes < 4 * comparison.parameters:
        lines.append(f"The checkpoint is already rounded to {comparison.stored_as}; divergence is from that.")
    if best := comparison.smallest_within(tolerance):
        lines.append(
            f"The smallest format within {tolerance:g} nats a token is {best.name}, "
            f"at {best.bytes / comparison.stored_bytes:.0%} of the stored size."
        )
    else:
        lines.append(f"None of these formats is within {tolerance:g} nats a token.")
    return "\n".join(lines)


def draw(comparison: FormatComparison, tolerance: float, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    axes.set_yscale("symlog", linthresh=_FLOOR)
    # A key, in the order of the points from top to bottom: formats of one width land too close for labels.
    points = sorted(
        ((x.kl, x.bytes / 1e6, x.name) for x in comparison.formats if x.kl is not None), reverse=True
    )
    for (divergence, size, name), marker in zip(points, cycle("osD^vP*")):
        axes.plot(size, divergence, marker, label=name)
    axes.axhline(tolerance, color="grey", linestyle="--", label=f"tolerance, {tolerance:g}")
    stored = comparison.stored_bytes / 1e6
    axes.axvline(stored, color="grey", linestyle=":", label=f"as stored, {comparison.stored_as}")
    axes.margins(0.1)
    axes.set_xlim(left=0)
    axes.set_xlabel("size of the weights (MB)")
    axes.set_ylabel("divergence from the unrounded model (nats a token)")
    failed = ", ".join(x.name for x in comparison.formats if x.kl is None)
    axes.set_title("Lower left is better" + (f". No score: {failed}" if failed else ""))
    figure.legend(loc="outside right upper")
    figure.savefig(path)

"""`harness formats`."""

from pathlib import Path
from typing import Annotated

import typer

from .score import Device, Encoding, Json, Stride, Text, Window, checked_size, progress_bar

USUAL = ["fp16", "bf16", "gf16", "int8", "e4m3", "mxfp8", "mxfp6", "int4", "mxfp4"]
PLOT = Path("formats.png")


def formats(
    model: Annotated[str, typer.Option(help="A Hugging Face name or folder.")],
    text: Text,
    names: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="NAME", help=f"Repeat for several. By default {', '.join(USUAL)}."),
    ] = None,
    tolerance: Annotated[float, typer.Option(min=0, help="The divergence to allow, in nats a token.")] = 0.01,
    matrices_only: Annotated[
        bool, typer.Option("--matrices-only", help="Leave biases and norms as stored, as most quantisers do.")
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=f"A PNG, SVG or PDF file. Without --json it is {PLOT} by default."),
    ] = None,
    encoding: Encoding = "utf-8",
    window: Window = None,
    stride: Stride = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Round a model's weights to each number format, and show what that saves and what it costs."""
    from harness.reference.data import stream_text
    from harness.reference.formats import parse_format

    chosen = list({each.name: each for each in map(parse_format, names or USUAL)}.values())
    size = checked_size(text, encoding)
    plot = plot or (None if as_json else PLOT)
    if plot and (plot.suffix.lower() not in {".png", ".svg", ".pdf"} or not plot.parent.is_dir()):
        raise ValueError(f"--plot takes a .png, .svg or .pdf file in a folder that exists, not {plot}")

    from harness.reference.lm import rounding_report
    from harness.reference.lm.pretrained import load_pretrained
    from harness.reference.lm.rounding import compare_formats

    loaded, tokenizer = load_pretrained(model, device)
    with progress_bar(size) as progress:
        comparison = compare_formats(
            loaded,
            tokenizer,
            stream_text(text, encoding),
            chosen,
            matrices_only=matrices_only,
            window=window,
            stride=stride,
            progress=progress,
        )
    print((rounding_report.as_json if as_json else rounding_report.as_text)(comparison, tolerance))
    if plot:
        rounding_report.draw(comparison, tolerance, plot)
        typer.echo(f"The plot is in {plot}", err=as_json)

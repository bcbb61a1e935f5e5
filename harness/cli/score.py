"""`harness score`, and the options and progress bar that `harness formats` shares with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Text = Annotated[Path, typer.Option("--text", metavar="FILE", help="The text to score.")]
Encoding = Annotated[str, typer.Option("--encoding", help="The encoding of the text.")]
Window = Annotated[
    int | None, typer.Option(min=1, help="Tokens of context. By default the model's, up to 1,024.")
]
Stride = Annotated[
    int | None, typer.Option(min=1, help="Tokens scored in each window. By default half the window.")
]
Device = Annotated[str, typer.Option(help="The torch device for a neural model.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def score(
    model: Annotated[str, typer.Option(help="A Hugging Face name or folder, or a model file of ours.")],
    text: Text,
    train: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The model's training text, to measure the overlap.")
    ] = None,
    encoding: Encoding = "utf-8",
    window: Window = None,
    stride: Stride = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Score a language model on a text, in bits per byte, after checking that it does not cheat."""
    from dataclasses import asdict

    import msgspec

    from harness.reference.data import read_text, stream_text
    from harness.reference.lm import scorer
    from harness.reference.lm.loading import load_model
    from harness.reference.lm.overlap import LENGTH, overlap

    size = checked_size(text, encoding)
    source = stream_text(text, encoding) if train is None else read_text(text, encoding)
    shared = None if train is None else overlap(stream_text(train, encoding), "".join(source))
    loaded, tokenizer = load_model(model, device)
    with progress_bar(size) as progress:
        result = scorer.score(loaded, tokenizer, source, window=window, stride=stride, progress=progress)
    if as_json:
        print(msgspec.json.encode({**asdict(result), "overlap": shared}).decode())
        return
    interval = "too short for an interval"
    if result.interval:
        interval = "95% interval {:.4f} to {:.4f}".format(*result.interval)
    print(f"bits per byte  {result.bits_per_byte:.4f} ({interval})")
    print(f"loss           {result.nats:.4f} nats per token, perplexity {result.perplexity:.5g}")
    print(f"text           {result.bytes:,} bytes, {result.tokens:,} tokens, SHA-256 {result.sha256[:12]}")
    print(f"conditions     tokenizer {result.tokenizer}, window {result.window}, stride {result.stride}")
    if shared is not None:
        print(f"overlap        {shared:.2%} of the text is in runs of {LENGTH}+ characters seen in training")
    print("checks passed  normalisation, causality, byte count, coverage")


def checked_size(text: Path, encoding: str) -> int | None:
    """Reads a file through, so that a bad byte at its end is found now. A pipe can be read only once."""
    from harness.reference.data import stream_text

    return None if text.is_fifo() else sum(len(piece.encode()) for piece in stream_text(text, encoding))


@contextmanager
def progress_bar(total: int | None, what: str = "Scoring") -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(what, total=total)
        yield lambda done: bar.update(task, completed=done)

"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from harness.claims.context import Profile, Settings

Suites = Annotated[
    list[str] | None,
    typer.Option(
        "--suite", metavar="all|NAME|PATH", help="A suite, or a file or folder of suites. Repeatable."
    ),
]
Patterns = Annotated[
    list[str] | None, typer.Option("-k", metavar="GLOB", help="Only ids, or names, that match. Repeatable.")
]
ProfileOption = Annotated[
    Profile, typer.Option("--profile", help="quick is offline; full uses the whole data.")
]
Store = Annotated[
    Path, typer.Option("--out", metavar="DIR", help="The folder that holds one folder per run.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
Timeout = Annotated[float, typer.Option(min=0.001, metavar="SECONDS", help="The limit for one sample.")]
Seed = Annotated[int, typer.Option(min=0, max=1_000_000, help="Chooses the seeds of sampled claims.")]
Device = Annotated[
    str, typer.Option(help="The torch device for claims that train or score a language model.")
]
Text = Annotated[Path | None, typer.Option(metavar="FILE", help="Replaces the text corpus.")]
Encoding = Annotated[str, typer.Option(help="The encoding of --text.")]
Shared = Annotated[
    list[Path] | None,
    typer.Option("--share", metavar="PATH", help="Data that claims need and git does not track. Repeatable."),
]
Budget = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="The time for deciding benchmarks.")]
MarkdownFile = Annotated[
    Path | None, typer.Option("--markdown", metavar="FILE", help="Also write Markdown here.")
]

STORE = Path("results")
TIMEOUT = 3 * 3600.0  # on an old processor, a sample of the full profile can train for an hour
BUDGET = 600.0
# So that a ref which looks like an option gets a message of its own.
TAKES_REFS = {"ignore_unknown_options": True}


def checked_settings(profile: Profile, seed: int, device: str, text: Path | None, encoding: str) -> Settings:
    """Bad input is refused here, before it can turn every claim into an error."""
    if text is not None:
        from harness.reference.data import read_text

        text = text.expanduser().absolute()
        read_text(text, encoding)
    if device != "cpu":
        from harness.reference.lm.training import find_device

        find_device(device)
    return Settings(profile, seed, device, str(text) if text else None, encoding)

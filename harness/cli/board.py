"""`harness board chat` and `harness board teach`."""

import io
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from harness.reference.board.store import Store

board = typer.Typer(help="Talk to a Φ-Board, which starts blank and learns from you.", no_args_is_help=True)

StoreFile = Annotated[
    Path | None,
    typer.Option("--store", metavar="FILE", help="The SQLite file. By default one in your data folder."),
]
User = Annotated[str, typer.Option(metavar="NAME", help="Whose board. A store holds one for each name.")]


@board.command()
def chat(store: StoreFile = None, user: User = "default") -> None:
    """Ask, correct and praise, at a terminal or through a pipe. Each line gets one line in reply."""
    from harness.reference.board.chat import HELP, Chat
    from harness.reports.plain import printable

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape", newline="\n")
    at_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    with closing(_open(store, user)) as opened:
        conversation = Chat(opened)
        if at_terminal:
            print(HELP)
        for line in _typed_lines() if at_terminal else _piped_lines():
            print(printable(conversation.respond(line)).replace("\n", "\\n"), flush=True)
            if conversation.ended:
                break


@board.command()
def teach(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="With the columns prompt and answer.")],
    store: StoreFile = None,
    user: User = "default",
    encoding: Annotated[str, typer.Option(help="The encoding of the file.")] = "utf-8",
) -> None:
    """Learn every row of a CSV or JSON Lines file, or none if one is bad."""
    from rich.console import Console
    from rich.progress import Progress

    from harness.reference.board.chat import counted
    from harness.reference.board.editing import teach_all
    from harness.reference.board.lesson_files import read_lessons

    lessons, overridden = read_lessons(file, encoding)
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with closing(_open(store, user)) as opened, bar:
        task = bar.add_task("Learning", total=len(lessons))
        opened.change_at_length(lambda learner: teach_all(learner, lessons, lambda: bar.advance(task)))
        print(f"Taught {counted(len(lessons), 'lesson')}. The board holds {len(opened.read().weights):,}.")
    if overridden:
        print(f"Skipped {counted(overridden, 'row')} whose prompt has another answer further down.")


def _open(store: Path | None, user: str) -> Store:
    import platformdirs

    from harness.reference.board.store import Store

    return Store((store or platformdirs.user_data_path("claim-harness") / "board.sqlite").expanduser(), user)


def _typed_lines() -> Iterator[str]:
    import readline  # noqa: F401  # gives `input` editing and history

    try:
        while True:
            yield input("> ")
    except EOFError:
        print()


def _piped_lines() -> Iterator[str]:
    """Each line, cut a little past the limit, so that an endless one takes no memory."""
    from harness.reference.board.words import MAX_CHARACTERS

    size = MAX_CHARACTERS + len("\ufeff\r\n")
    while line := sys.stdin.readline(size):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(size)
        yield line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")

"""`harness report`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from . import _options as options

Format = Literal["html", "markdown", "junit"]

_BY_SUFFIX: dict[str, Format] = {".md": "markdown", ".markdown": "markdown", ".xml": "junit"}


def report(
    run: Annotated[
        Path | None, typer.Argument(help="A record, its folder or its id. Default: the latest run.")
    ] = None,
    kind: Annotated[
        Format | None, typer.Option("--format", help="Default: by the ending of --to, else html.")
    ] = None,
    to: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: standard output; for HTML at a terminal, a new file."),
    ] = None,
    out: options.Store = options.STORE,
) -> None:
    """Render a stored run again, as HTML, Markdown or JUnit XML."""
    from harness.reports.files import REPORTS
    from harness.reports.plain import printable
    from harness.reports.replacing import check_replaceable
    from harness.results.documents import RECORD_NAME, read_record
    from harness.results.store import find_run, stored_runs

    source = find_run(out, run) if run else next(reversed(stored_runs(out)), None)
    if source is None:
        hint = "--to names the file to write." if out.suffix else "Use `harness run` first."
        raise ValueError(f"{out} holds no run to report. {hint}")
    record = read_record(source)
    kind = kind or _BY_SUFFIX.get(to.suffix.lower() if to else "", "html")
    content = REPORTS[kind][1](record).encode()
    if to is None and kind == "html" and sys.stdout.isatty():
        # The record may be anyone's, so its id must not choose a folder.
        to = Path(f"report-{Path(record.run.id).name}.html")
    if to is None:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
        return

    folder = to.resolve().parent
    if (folder / RECORD_NAME).exists() and (folder.name == record.run.id or folder.parent == out.resolve()):
        raise ValueError(f"{to} is in a run's folder, which never changes. Choose another place with --to.")
    check_replaceable(to, "--to")
    folder.mkdir(parents=True, exist_ok=True)
    to.write_bytes(content)
    print(printable(f"Wrote {to} from run {record.run.id}."))

"""`harness validate`."""

from pathlib import Path
from typing import Annotated

import typer


def validate(file: Annotated[Path, typer.Argument(help="A record, a run's folder, or a baseline.")]) -> None:
    """Check a record or a baseline against its JSON Schema."""
    from harness.reports.plain import printable
    from harness.results.documents import KINDS, read_document

    document = read_document(file)
    print(printable(f"{file} is a valid {KINDS[type(document)]}, schema version {document.schema_version}."))

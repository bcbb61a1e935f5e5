"""The store: one folder per run, which appears whole and never changes."""

import secrets
import shutil
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from .documents import RECORD_NAME, skim_record, write_document
from .record import Record


def new_run_id(started: datetime) -> str:
    """Sorts by time. The random end keeps parallel jobs apart."""
    return f"{started:%Y%m%dT%H%M%S}.{started.microsecond // 1000:03}Z-{secrets.token_hex(3)}"


def save(store: Path, record: Record, reports: Mapping[str, str]) -> Path:
    partial = store / f".{record.run.id}"
    partial.mkdir(parents=True)
    try:
        write_document(partial / RECORD_NAME, record)
        for name, content in reports.items():
            (partial / name).write_text(content, encoding="utf-8")
        return partial.rename(store / record.run.id)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def find_run(store: Path, name: Path) -> Path:
    """A path as it is given, or else the stored run with that id."""
    return store / name if not name.exists() and (store / name).is_dir() else name


def stored_runs(store: Path) -> list[Path]:
    """The records' files, oldest first. A folder that was renamed counts as older than the rest."""
    files = [file for file in store.glob(f"*/{RECORD_NAME}") if not file.parent.name.startswith(".")]
    return sorted(files, key=lambda file: (file.parent.name[0].isdigit(), file.parent.name))


def newest_first(store: Path) -> Iterator[Record]:
    return map(skim_record, reversed(stored_runs(store)))

"""Noticing which files an artifact reads while it is built, through Python's audit events."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from harness.locations import cache_folder

# Code is covered by the fingerprint, and these are made from code.
_CODE_SUFFIXES = (".py", ".pyc", ".nbi", ".nbc")
# Importing torch reads every package's entry points, among them those that an editable install leaves here.
_CODE_FOLDERS = ("__pycache__", ".egg-info", ".dist-info")

# The files seen by each build in progress, innermost last; None while nothing is to be recorded.
_watchers: list[dict[str, str] | None] = []


def content_hash(path: Path) -> str:
    """The hash of a file's bytes or of a folder's names; empty if there is neither."""
    with unwatched():
        if path.is_dir():
            return hashlib.sha256(repr(sorted(entry.name for entry in path.iterdir())).encode()).hexdigest()
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def watching() -> Iterator[dict[str, str]]:
    """Collect the hash of each file read and each folder listed, as it was at that moment."""
    _install()
    files: dict[str, str] = {}
    _watchers.append(files)
    try:
        yield files
    finally:
        _watchers.pop()
        for name, seen in list(files.items()):
            if seen == "written" or (seen and not Path(name).exists()):  # the build's own scratch files
                del files[name]


@contextmanager
def unwatched() -> Iterator[None]:
    _watchers.append(None)
    try:
        yield
    finally:
        _watchers.pop()


def inherit(files: dict[str, str]) -> None:
    """Make the build in progress depend on what an artifact that it uses has read."""
    if _watchers and _watchers[-1] is not None:
        _watchers[-1].update(files)


@cache
def _install() -> None:
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    ignored = tuple(f"{folder}/" for folder in (*libraries, cache_folder(), "/proc", "/sys", "/dev", "/etc"))

    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        files = _watchers[-1] if _watchers else None
        if (
            files is None
            or event not in ("open", "os.listdir", "os.scandir")
            or isinstance(arguments[0], int)
        ):
            return
        path = Path(os.fsdecode(arguments[0] or ".")).absolute()
        of_code = path.suffix in _CODE_SUFFIXES or any(part.endswith(_CODE_FOLDERS) for part in path.parts)
        by_import = (
            sys._getframe(1).f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib"))
        )
        if of_code or f"{path}/".startswith(ignored) or (by_import and event != "open"):
            return
        # Relative, so that another checkout of the project is checked against its own copy.
        name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        if name not in files:
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
            files[name] = "written" if writes else content_hash(path)

    sys.addaudithook(notice)

"""Noticing which files an artifact depends on: what it reads or looks for, and what its modules hold."""

import hashlib
import importlib._bootstrap
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, Literal

Use = Literal["read", "written", "sought"]

# Code is covered by the fingerprint, and these are made from code.
_CODE_SUFFIXES = (".py", ".pyc", ".nbi", ".nbc")
# Importing torch reads every package's entry points, among them those that an editable install leaves here.
_CODE_FOLDERS = ("__pycache__", ".egg-info", ".dist-info")
_PRESENT = "present"  # in place of a hash, for a file that was only looked for
_IMPORT = "<module>"


@dataclass
class Inputs:
    """What one build depends on, beyond its fingerprint."""

    files: dict[str, str] = field(default_factory=dict)  # each one's hash when it was first used
    imported: set[str] = field(default_factory=set)  # modules that were named at run time

    def lacks(self, name: str) -> bool:
        return self.files.get(name, _PRESENT) == _PRESENT

    def note(self, path: Path, use: Use, *, changed: bool = False) -> None:
        # Relative, so that another checkout of the project is checked against its own copy.
        name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        if not self.lacks(name) or f"{path}/".startswith(_no_inputs()):
            return
        if changed or use == "written":
            self.files[name] = "changed" if changed else use
        else:
            with unwatched():
                self.files[name] = content_hash(path) if use == "read" else _PRESENT * path.exists()


# Each build in progress, innermost last; None while nothing is to be recorded.
_watchers: list[Inputs | None] = []
# A module keeps what it read on import, or in a memoised function, and no later build sees that read.
_held: dict[tuple[str, str], dict[tuple[Path, Use], object]] = defaultdict(dict)


def content_hash(path: Path) -> str:
    """The hash of a file's bytes or of a folder's names; empty if there is neither."""
    with unwatched():
        if path.is_dir():
            return hashlib.sha256(repr(sorted(entry.name for entry in path.iterdir())).encode()).hexdigest()
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def unchanged(files: dict[str, str]) -> bool:
    with unwatched():
        return all(
            Path(name).exists() if seen == _PRESENT else content_hash(Path(name)) == seen
            for name, seen in files.items()
        )


@contextmanager
def watching() -> Iterator[Inputs]:
    """Collect the files that are read or looked for, and the folders that are listed."""
    with unwatched():
        _no_inputs()
    inputs = Inputs()
    with listening(), _recording(inputs):
        yield inputs
    with unwatched():
        for name, seen in list(inputs.files.items()):
            if seen == "written" or bool(seen) != Path(name).exists():  # the build's own files
                del inputs.files[name]


@contextmanager
def unwatched() -> Iterator[None]:
    with _recording(None):
        yield


@contextmanager
def listening() -> Iterator[None]:
    """Also notice the two things that raise no audit event: `os.stat`, and an import by name."""
    _install()
    bootstrap: Any = importlib._bootstrap
    stat, load = os.stat, bootstrap._gcd_import

    @staticmethod  # type: ignore[misc]  # as `os.stat` is, should a class keep it
    def noticed_stat(path: Any, **options: Any) -> os.stat_result:
        _notice(path, "sought", sys._getframe(1))
        return stat(path, **options)

    def noticed_load(*arguments: Any) -> Any:
        module = load(*arguments)
        if _watchers and _watchers[-1] and _by_project(sys._getframe(1)):
            _watchers[-1].imported.add(module.__name__)
        return module

    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):  # which shutil consults
        able.add(noticed_stat)
    os.stat, bootstrap._gcd_import = noticed_stat, noticed_load
    try:
        yield
    finally:
        os.stat, bootstrap._gcd_import = stat, load


def inherit(files: dict[str, str]) -> None:
    """Make the build in progress depend on what an artifact that it uses has read."""
    if _watchers and (inputs := _watchers[-1]):
        inputs.files |= {name: seen for name, seen in files.items() if inputs.lacks(name)}


def add_held(inputs: Inputs, modules: Collection[str], home: str) -> None:
    """Add what these modules read earlier. The fingerprint has the values that `home` read on import."""
    for (module, function), uses in list(_held.items()):
        if module in modules and (module, function) != (home, _IMPORT):
            for (path, use), stamp in list(uses.items()):
                if use != "written" and (path, "written") not in uses:
                    inputs.note(path, use, changed=_stamp(path, use) != stamp)


@contextmanager
def _recording(inputs: Inputs | None) -> Iterator[None]:
    _watchers.append(inputs)
    try:
        yield
    finally:
        _watchers.pop()


@cache
def _install() -> None:
    _libraries()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            writes = arguments[2] & (os.O_WRONLY | os.O_CREAT)
            _notice(arguments[0], "written" if writes else "read", sys._getframe(1))
        elif event in ("os.listdir", "os.scandir") and "importlib" not in _module(sys._getframe(1)):
            _notice(arguments[0] or ".", "read", sys._getframe(1))

    sys.addaudithook(audit)


def _notice(given: Any, use: Use, caller: FrameType) -> None:
    if isinstance(given, int) or (_watchers and _watchers[-1] is None):
        return
    name = os.fsdecode(given)
    if name.endswith(_CODE_SUFFIXES) or any(part.endswith(_CODE_FOLDERS) for part in name.split("/")):
        return
    if use == "sought" and not _by_project(caller):  # libraries look for many files that they later make
        return
    if _watchers and (inputs := _watchers[-1]):
        inputs.note(Path(name).absolute(), use)
    for frame in _frames(caller):
        function = frame.f_code.co_name
        keeps = function == _IMPORT or hasattr(frame.f_globals.get(function), "cache_info")
        if keeps and _is_project(frame):
            path = Path(name).absolute()
            _held[_module(frame), function].setdefault((path, use), _stamp(path, use))
        if function == _IMPORT:
            break


def _stamp(path: Path, use: Use) -> object:
    """Enough to tell later that a file has changed. A hash would slow suites that have no artifact."""
    with unwatched():
        return path.exists() and (use != "read" or path.stat().st_mtime_ns)


def _frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _is_python(frame: FrameType) -> bool:
    return _module(frame).partition(".")[0] in sys.stdlib_module_names or _module(frame) == __name__


def _is_project(frame: FrameType) -> bool:
    engine = _module(frame) == "__main__" or _module(frame).startswith(("harness.runner.", "harness.claims."))
    return not (engine or _is_python(frame) or frame.f_code.co_filename.startswith(_libraries()))


def _by_project(caller: FrameType) -> bool:
    """Whether the project's own code made this call, perhaps through the standard library."""
    return next((_is_project(frame) for frame in _frames(caller) if not _is_python(frame)), False)


@cache
def _libraries() -> tuple[str, ...]:
    return tuple(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "purelib", "platlib"))


@cache
def _no_inputs() -> tuple[str, ...]:
    from harness.locations import cache_folder

    return *_libraries(), f"{cache_folder()}/", "/proc/", "/sys/", "/dev/", "/etc/"

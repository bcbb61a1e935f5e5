"""The files that a project's suites need on another machine."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.claims.collect import Suite
from harness.git import GitError, git

from .messages import ListSources
from .pool import Pool

MAX_BYTES = 200_000_000


class Bundle(NamedTuple):
    """`files` are compressed, under their absolute paths. `sources` are each suite's modules and hashes."""

    project: str
    files: dict[str, tuple[bytes, int]]
    sources: dict[Suite, dict[str, str]]

    def unpack(self, root: Path) -> None:
        moved(self.project, root).mkdir(parents=True)
        for name, (content, mode) in self.files.items():
            path = moved(name, root)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(zlib.decompress(content))
            path.chmod(mode)


def moved(path: str | Path, root: Path) -> Path:
    """Where an absolute path lies in a bundle that was unpacked into `root`."""
    return root / os.path.normpath(path).lstrip("/")


def pack(project: Path, suites: Iterable[Suite], shared: Sequence[Path], pool: Pool) -> Bundle:
    """The project's own modules that the suites import, the files that git tracks, and `shared` ones.

    Nothing else leaves this machine: an untracked file may be a secret.
    """
    paths = {file for path in shared for file in _files_in(path.expanduser().absolute())}
    sources = {}
    with pool.worker() as worker:
        for suite in suites:
            listed = worker.ask(ListSources(suite), list[tuple[str, str, str]])
            # The suites' package is named by the order of loading, and their files are sent anyway.
            sources[suite] = {name: digest for name, _, digest in listed if not name.startswith("_suites")}
            if suite.module is None:
                folder = Path(suite.path).parent
                origins = [Path(origin) for name, origin, _ in listed if not name.startswith("harness.")]
                paths |= {
                    path for path in origins if path.is_relative_to(project) or path.is_relative_to(folder)
                }
    if any(suite.module is None for suite in sources):
        paths |= _tracked(project)
    if (size := sum(path.stat().st_size for path in paths)) > MAX_BYTES:
        raise ValueError(
            f"the files to send to the cluster take {size:,} bytes, over the limit of {MAX_BYTES:,}. "
            "Keep large data where the workers can read it, and name it by an absolute path."
        )
    files = {str(path): (zlib.compress(path.read_bytes(), 1), path.stat().st_mode & 0o777) for path in paths}
    return Bundle(str(project), files, sources)


def _tracked(project: Path) -> set[Path]:
    try:
        names = git(project, "ls-files", "-z", "--recurse-submodules").split("\0")[:-1]
    except GitError, FileNotFoundError:
        return set()
    # A tracked link may point at anything on this machine.
    return {
        path
        for name in names
        if (path := project / name).is_file() and path.resolve().is_relative_to(project)
    }


def _files_in(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise ValueError(f"--share {path}: there is no such file or folder")
    return (file for file in [path, *path.rglob("*")] if file.is_file())

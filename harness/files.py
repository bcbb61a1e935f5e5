"""Writing a file so that a reader, or a crash, sees all of it or none."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def prepare_output(path: Path, magic: bytes, kind: str) -> None:
    """Fail before the work, if its result has nowhere to go or would replace a file of another kind."""
    if path.exists():
        if not path.is_file():
            raise ValueError(f"{path} is not a file; name the {kind}'s file with --out")
        with path.open("rb") as file:
            if not magic.startswith(file.read(len(magic))):
                raise ValueError(f"{path} exists and is not a {kind}; choose another --out")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()

"""What the cache holds, and removing what can be built again."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from harness.locations import cache_folder


class Stored(NamedTuple):
    kind: str
    name: str
    path: Path

    @property
    def size(self) -> int:
        return sum(path.lstat().st_size for path in [self.path, *self.path.rglob("*")] if not path.is_dir())

    def remove(self) -> bool:
        """False if a run is building or reading it just now."""
        try:
            with FileLock(self.path.with_suffix(".lock"), blocking=False):
                if self.path.is_dir():
                    shutil.rmtree(self.path)
                else:
                    self.path.unlink(missing_ok=True)
        except Timeout:
            return False
        return True


def rebuildable() -> Iterator[Stored]:
    """Only names that the harness gives, since HARNESS_CACHE may be a folder that holds other things."""
    for path in sorted(cache_folder().glob("artifacts/v*/*")):
        if match := re.fullmatch(r"\.?(\w+)-[0-9a-f]{32}(\.\d+\.partial)?", path.name):
            yield Stored("artifact", match[1], path)
    for path in sorted(cache_folder().glob("environments/*")):
        if re.fullmatch(r"[0-9a-f]{16}", path.name):
            yield Stored("environment", path.name, path)


def downloads() -> Iterator[Stored]:
    for path in sorted(cache_folder().glob("data/*")):
        yield Stored("download", path.name, path)

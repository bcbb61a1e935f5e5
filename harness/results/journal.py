"""Results saved as they end, so that an interrupted run loses only the claims in progress."""

import contextlib
import fcntl
from collections.abc import Mapping
from pathlib import Path

import msgspec

from harness.claims.spec import ClaimResult


class _Line(msgspec.Struct, tag="v1"):
    key: str
    result: ClaimResult


class Journal:
    """`keys` gives each claim's code and settings as a hash; only results under the same key are resumed."""

    def __init__(self, store: Path, run_id: str, keys: Mapping[str, str]) -> None:
        self._keys = keys
        self._path = store / ".unfinished" / f"{run_id}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = self._path.open("ab")
        fcntl.flock(self._lock, fcntl.LOCK_SH)

    def add(self, result: ClaimResult) -> None:
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(_Line(self._keys[result.id], result)) + b"\n")

    def resumable(self) -> dict[str, ClaimResult]:
        """What unfinished runs measured. Errors and skips run again, as their cause may be gone."""
        lines = [line for path in sorted(self._path.parent.glob("*.jsonl")) for line in _read(path)]
        return {
            line.result.id: line.result
            for line in lines
            if self._keys.get(line.result.id) == line.key and line.result.verdict not in ("error", "skipped")
        }

    def finish(self, *, complete: bool) -> None:
        """Drop this journal, and any other that it makes redundant. After an error they stay, to resume."""
        self._lock.close()
        for path in self._path.parent.glob("*.jsonl") if complete else ():
            with contextlib.suppress(BlockingIOError, FileNotFoundError), path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # a live run holds its own
                if all(self._keys.get(line.result.id) == line.key for line in _read(path)):
                    path.unlink()


def _read(path: Path) -> list[_Line]:
    lines = []
    with contextlib.suppress(FileNotFoundError):
        for text in path.read_bytes().splitlines():
            with contextlib.suppress(msgspec.DecodeError):  # a line cut short by a kill or a full disk
                lines.append(msgspec.json.decode(text, type=_Line))
    return lines

"""Keeping the store on a branch of a remote. It only ever gains folders, so parallel jobs cannot conflict."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.git import GitError

from .repository import Repository

_ATTEMPTS = 5
_COMMITTER = {
    f"GIT_{role}_{part}": "claim-harness" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}
_MESSAGE = "Track run "


@dataclass(frozen=True)
class HistoryBranch:
    repository: Repository
    remote: str
    name: str

    def fetch_into(self, store: Path) -> list[Path]:
        """Copy the branch's runs into the store. Returns their folders there, oldest first."""
        if (tip := self._tip()) is None:
            return []
        store.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=store, prefix=".") as scratch:
            self.repository.copy_commit(tip, Path(scratch).absolute())
            runs = sorted(path for path in Path(scratch).iterdir() if path.is_dir())
            for run in runs:
                if not (store / run.name).exists():
                    shutil.move(run, store / run.name)
        return [store / run.name for run in runs]

    def add(self, run: Path) -> None:
        """Commit one run's folder and push it, starting again if another job pushed first."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            tip = self._tip()
            with tempfile.TemporaryDirectory() as scratch:
                private = {"GIT_INDEX_FILE": f"{scratch}/index", **_COMMITTER}
                self.repository.git("read-tree", tip or "--empty", **private)
                for file in run.iterdir():
                    blob = self.repository.git("hash-object", "-w", "--no-filters", str(file.absolute()))
                    entry = f"100644,{blob},{run.name}/{file.name}"
                    self.repository.git("update-index", "--add", "--cacheinfo", entry, **private)
                tree = self.repository.git("write-tree", **private)
                parents = ["-p", tip] if tip else []
                commit = self.repository.git(
                    "commit-tree", tree, *parents, "-m", _MESSAGE + run.name, **private
                )
            try:
                self.repository.git("push", "--", self.remote, f"{commit}:refs/heads/{self.name}")
            except GitError:
                if not attempts_left:
                    raise
            else:
                return

    def _tip(self) -> str | None:
        listed = self.repository.git("ls-remote", "--", self.remote, f"refs/heads/{self.name}")
        if not listed:
            return None
        self.repository.git("fetch", "--no-tags", "--", self.remote, f"refs/heads/{self.name}")
        tip = listed.split()[0]
        first = self.repository.git("log", "--max-parents=0", "--no-show-signature", "--format=%s", tip)
        if not first.startswith(_MESSAGE):
            raise ValueError(
                f"the branch {self.name} holds other work than tracked runs. Name another with --branch."
            )
        return tip

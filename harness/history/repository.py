"""Reading a git repository without changing it: no checkout, no worktree, no index of its own."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.git import GitError, git

_DEEPEN = "This clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."


@dataclass(frozen=True)
class Repository:
    """`project` is the folder where the user stands, relative to `root`."""

    root: Path
    project: Path

    @classmethod
    def around(cls, folder: Path) -> Repository:
        try:
            root = Path(git(folder, "rev-parse", "--show-toplevel")).resolve()
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
            raise ValueError(
                f"{folder} is not in a git repository. "
                "Run this inside your project's, or start one with `git init`."
            ) from None
        return cls(root, folder.resolve().relative_to(root))

    def git(self, *arguments: str, **environment: str) -> str:
        return git(self.root, *arguments, **environment)

    def resolve(self, ref: str) -> str:
        """The whole hash of a commit."""
        if ref.startswith("-"):
            raise ValueError(
                f"{ref!r} is no option of this command, and a ref cannot start with a dash. "
                "See --help, or give the commit's hash."
            )
        try:
            found = self.git("rev-parse", "--verify", "--end-of-options", ref)
            return self.git("rev-parse", "--verify", "--end-of-options", f"{found}^{{commit}}")
        except GitError:
            remedy = _DEEPEN if self.is_shallow else "Check it with `git log`, or fetch it with `git fetch`."
            raise ValueError(f"{ref!r} names no commit here. {remedy}") from None

    @property
    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository") == "true"

    def require_history(self) -> None:
        if self.is_shallow:
            raise ValueError(f"the whole history is needed. {_DEEPEN}")

    def commit_dates(self) -> dict[str, int]:
        """Every commit with its time in seconds, parents before their children."""
        lines = self.git("rev-list", "--all", "--date-order", "--reverse", "--timestamp").splitlines()
        return {commit: int(date) for date, commit in map(str.split, lines)}

    def title(self, commit: str) -> str:
        return f"{commit[:8]} {self.git('log', '-1', '--no-show-signature', '--format=%s', commit)}"

    def copy_commit(self, commit: str, target: Path) -> None:
        """Write a commit's files, with those of the submodules that are checked out, into `target`."""
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.git("read-tree", "--no-sparse-checkout", commit, **index)
            self.git("checkout-index", "--all", "--force", f"--prefix={target}/", **index)
            for entry in self._listed("--stage", **index):
                details, _, name = entry.partition("\t")
                if details.startswith("160000") and (self.root / name / ".git").exists():
                    Repository(self.root / name, Path()).copy_commit(details.split()[1], target / name)
        self._copy_generated_modules(target)

    def copy_working_tree(self, target: Path) -> None:
        """Copy the tracked files as they are now, and the untracked ones that git does not ignore."""
        target.mkdir(parents=True, exist_ok=True)
        for name in self._listed("--cached", "--others", "--exclude-standard"):
            if (self.root / name / ".git").exists():
                Repository(self.root / name, Path()).copy_working_tree(target / name)
            else:
                self._copy(name, target)
        self._copy_generated_modules(target)

    def _copy_generated_modules(self, target: Path) -> None:
        """Build tools write ignored modules, such as `_version.py`, that a package needs to import."""
        for name in self._listed("--others", "--ignored", "--exclude-standard", "--directory"):
            if name.endswith(".py") and (target / name).parent.is_dir():
                self._copy(name, target)

    def _copy(self, name: str, target: Path) -> None:
        source, copy = self.root / name, target / name
        if (source.is_file() or source.is_symlink()) and not (copy.exists() or copy.is_symlink()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy, follow_symlinks=False)

    def _listed(self, *options: str, **environment: str) -> list[str]:
        return self.git("ls-files", "-z", *options, **environment).split("\0")[:-1]

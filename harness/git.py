"""Calling git."""

import os
import subprocess
from pathlib import Path


class GitError(ValueError):
    """git refused; the message is its own."""


def git(folder: Path, *arguments: str, **environment: str) -> str:
    """The command's output. It takes no optional locks, so reading never changes the repository."""
    done = subprocess.run(
        ["git", "--no-optional-locks", *arguments],
        cwd=folder,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        raise GitError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).rstrip("\n")

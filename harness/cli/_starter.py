"""The files that `harness init` adds."""

import importlib.metadata
import json
import os
import re
import sys
from importlib import resources
from pathlib import Path
from urllib.parse import urlsplit

from harness.git import GitError, git


def template(name: str) -> str:
    return (resources.files(__package__) / "starter" / f"{name}.txt").read_text(encoding="utf-8")


def add_file(path: Path, content: str) -> bool:
    """False if something is there already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def installed_from() -> str:
    """The public git address of this very version, if pip recorded one. Credentials are left out."""
    origin = json.loads(importlib.metadata.distribution("claim-harness").read_text("direct_url.json") or "{}")
    address = urlsplit(origin.get("url", ""))
    if address.scheme != "https" or "vcs_info" not in origin:
        return ""
    return f"git+https://{address.netloc.rpartition('@')[2]}{address.path}@{origin['vcs_info']['commit_id']}"


def workflow(project: Path, requirement: str) -> tuple[Path, str]:
    """Its place, which is at the repository's root even when the project is not, and its text."""
    if not re.fullmatch(r"[\w@:/.+=~%-]*", requirement):
        raise ValueError(
            f"--install-from {requirement!r} is no plain URL, such as git+https://HOST/PATH@COMMIT"
        )
    try:
        root = Path(git(project, "rev-parse", "--show-toplevel"))
        branch = git(project, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD")
        branch = branch or git(project, "branch", "--show-current") or "main"
    except GitError, FileNotFoundError:
        root, branch = project, "main"
    fields = {
        "branch": json.dumps(branch),
        "folder": json.dumps(str(project.resolve().relative_to(root.resolve()))),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "requirement": requirement,
    }
    return Path(os.path.relpath(root / ".github/workflows/claims.yml")), template("workflow.yml") % fields

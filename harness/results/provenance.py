"""What a record says about where it was made, and what it must not say."""

import contextlib
import getpass
import os
import platform
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from harness.git import GitError, git


def checkout_state(project: Path) -> tuple[str | None, bool]:
    """The commit, and whether a tracked file is changed or a Python file is untracked."""
    try:
        commit = git(project, "rev-parse", "--verify", "HEAD")
    except GitError, FileNotFoundError:
        return None, False
    changed = git(project, "status", "--porcelain", "--untracked-files=no")
    return commit, bool(changed or git(project, "ls-files", "--others", "--exclude-standard", "--", ":/*.py"))


def portable(path: str | Path) -> str:
    """A path as it can be typed from the current folder, without the name of the home folder."""
    path, home = Path(path).absolute(), Path.home()
    if path.is_relative_to(home) and not Path.cwd().is_relative_to(home):
        return f"~/{path.relative_to(home)}"
    return os.path.relpath(path)


def anonymous[T](document: T) -> T:
    """A copy whose text has no home path, and no user or host name where a path or an address holds one."""
    pattern, replacements = _private_names(Path.cwd())

    def scrub(value: Any) -> Any:
        if isinstance(value, str):
            return pattern.sub(lambda match: replacements[(match.lastindex or 1) - 1], value)
        if isinstance(value, dict):
            return {scrub(key): scrub(item) for key, item in value.items()}
        return [scrub(item) for item in value] if isinstance(value, list | tuple) else value

    return msgspec.convert(scrub(msgspec.to_builtins(document)), type(document))


@cache
def _private_names(project: Path) -> tuple[re.Pattern[str], list[str]]:
    places = {project: ".", Path(sys.prefix): "<python>", Path(sys.base_prefix): "<python>", Path.home(): "~"}
    rules = {
        rf"(?<![\w.]){re.escape(str(place))}(?![\w-])": short
        for place, short in sorted(places.items(), key=lambda item: -len(item[0].parts))
        if len(place.parts) > 1
    }
    with contextlib.suppress(KeyError, OSError):  # containers often run as a user with no name
        user = re.escape(getpass.getuser())
        rules[rf"(?<=[/-]){user}(?=/)|\b{user}(?=@)"] = "<user>"
    host = re.escape(platform.node() or "localhost")
    # A host named by a plain word, such as "runner", is only recognised inside an address.
    rules[rf"(?:(?<=@)|(?<=//)){host}\b" if host.isalpha() else rf"(?<![\w.-]){host}(?![\w-])"] = "<host>"
    return re.compile("|".join(f"({rule})" for rule in rules)), list(rules.values())

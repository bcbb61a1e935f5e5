"""An interpreter for a side whose declared dependencies differ from the other side's.

It is a virtual environment laid over the current one, so only what differs is installed.
"""

import hashlib
import re
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from harness.locations import cache_folder


class Declared(NamedTuple):
    requirements: tuple[str, ...]
    constraints: tuple[str, ...]


def declared_dependencies(project: Path) -> Declared:
    """From pyproject.toml, requirements.txt and constraints.txt. Order and comments do not count."""
    listed: list[str] = []
    if (file := project / "pyproject.toml").exists():
        try:
            listed = (
                tomllib.loads(file.read_text(encoding="utf-8-sig")).get("project", {}).get("dependencies", [])
            )
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"pyproject.toml cannot be read: {error}") from None
    requirements = [*listed, *_lines(project / "requirements.txt")]
    return Declared(tuple(sorted(requirements)), tuple(sorted(_lines(project / "constraints.txt"))))


def interpreter_for(declared: Declared, project: Path) -> str:
    """Build the environment, or find it in the cache."""
    key = hashlib.sha256(repr((declared, sys.prefix, sys.version)).encode()).hexdigest()[:16]
    folder = cache_folder() / "environments" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    python, ready = str(folder / "bin" / "python"), folder / "ready"
    with FileLock(folder.with_suffix(".lock")):
        if not ready.exists():
            venv.create(folder, clear=True, symlinks=True, with_pip=True)
            packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
            outer = "".join(f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
            (packages / "zz-outer.pth").write_text(outer)
            _install(python, declared, folder, project)
            ready.touch()
    return python


def _install(python: str, declared: Declared, folder: Path, project: Path) -> None:
    for name, lines in declared._asdict().items():
        (folder / name).write_text("\n".join(lines))
    command = [
        python,
        "-P",
        "-m",
        "pip",
        "install",
        "-r",
        f"{folder}/requirements",
        "-c",
        f"{folder}/constraints",
    ]
    done = subprocess.run(command, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        cause = next(
            (line for line in reversed(done.stderr.splitlines()) if "ERROR" in line), done.stderr[-300:]
        )
        raise ValueError(f"pip could not install its declared dependencies: {cause}")


def _lines(file: Path, depth: int = 0) -> list[str]:
    if not file.is_file() or depth > 10:
        return []
    lines = []
    for written in file.read_text(encoding="utf-8-sig").replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", written).strip()
        if included := re.fullmatch(r"(?:-r|--requirement)[= ]*(.+)", line):
            lines += _lines(file.parent / included[1], depth + 1)
        elif line and not re.fullmatch(
            r"(-e\s*)?\./?(\[.*\])?", line
        ):  # the project itself comes from its copy
            lines.append(line)
    return lines

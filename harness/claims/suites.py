"""Finding suites without importing them: a project's own, installed ones, and paths."""

import difflib
import importlib.metadata
import importlib.util
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from .collect import Suite
from .spec import Spec, name_of, suite_of

ENTRY_POINTS = "harness.suites"


class Selection(Struct, frozen=True):
    """Which claims a run asked for."""

    suites: list[str]
    patterns: list[str]

    def covers(self, claim_id: str) -> bool:
        named = not self.patterns or claim_id in self.patterns
        return suite_of(claim_id) in self.suites and (
            named or any(_matches(claim_id, p) for p in self.patterns)
        )

    def pick(self, specs: Sequence[Spec]) -> list[Spec]:
        """The specs covered. A pattern that matches nothing is an error."""
        ids = {spec.id for spec in specs}
        for pattern in self.patterns:
            if pattern not in ids and not any(_matches(claim_id, pattern) for claim_id in ids):
                raise unknown("id", pattern, ids)
        return [spec for spec in specs if self.covers(spec.id)]


def select(
    wanted: Sequence[str], patterns: Sequence[str], project: Path, accepted: Iterable[str] = ()
) -> Selection:
    """What the options cover. In a project, `all` also covers `accepted` claims whose suite has gone."""
    names = [suite.name for suite in find_suites(wanted, project)]
    if (not wanted or "all" in wanted) and own_suites(project):
        missing = {suite_of(claim_id) for claim_id in accepted}.difference(names)
        names += sorted(missing and missing - {suite.name for suite in _installed()})
    return Selection(names, list(patterns))


def find_suites(wanted: Sequence[str], project: Path) -> list[Suite]:
    """The suites that `--suite` values name, seen from the folder `project`."""
    found: dict[str, Suite] = {}
    for name in wanted or ["all"]:
        for suite in _resolve(name, project):
            if found.setdefault(suite.name, suite) != suite:
                raise ValueError(
                    f"two suites are named {suite.name!r}: {found[suite.name].path} and {suite.path}"
                )
    return list(found.values())


def own_suites(project: Path) -> list[Suite]:
    return _in_folder(project / "suites")


def unknown(what: str, name: str, known: Iterable[str]) -> ValueError:
    """The error for a name that does not exist, with the nearest ones."""
    nearest = difflib.get_close_matches(name, sorted(set(known)), n=3, cutoff=0)
    return ValueError(f"unknown {what} {name!r}" + (f". Nearest: {', '.join(nearest)}" if nearest else ""))


def _resolve(name: str, project: Path) -> list[Suite]:
    own = own_suites(project)
    if name == "all":
        return own or _installed()
    if named := [s for s in own if s.name == name] or [s for s in _installed() if s.name == name]:
        return named
    path = (project / Path(name).expanduser()).resolve()
    if path.is_dir():
        if inside := _in_folder(path / "suites") or _in_folder(path):
            return inside
        raise ValueError(f"{name} holds no suite: no .py file whose name starts without an underscore")
    if path.is_file():
        if path.suffix != ".py":
            raise ValueError(f"{name} is not a suite: a suite is a .py file")
        return [Suite(path.stem, str(path))]
    raise unknown("suite", name, [suite.name for suite in own + _installed()])


def _in_folder(folder: Path, package: str | None = None) -> list[Suite]:
    files = [path for path in sorted(folder.resolve().glob("*.py")) if not path.name.startswith(("_", "."))]
    return [Suite(path.stem, str(path), package and f"{package}.{path.stem}") for path in files]


def _installed() -> list[Suite]:
    """An entry point names one suite module, or a package of them."""
    suites = []
    for point in sorted(importlib.metadata.entry_points(group=ENTRY_POINTS), key=lambda p: p.module):
        try:
            spec = importlib.util.find_spec(point.module)
        except ImportError:
            spec = None
        if spec is None:
            raise ValueError(
                f"the {ENTRY_POINTS} entry point {point.name!r} names a missing module, {point.module}"
            )
        if spec.submodule_search_locations:
            suites += _in_folder(Path(next(iter(spec.submodule_search_locations))), point.module)
        else:
            suites.append(Suite(point.module.rpartition(".")[2], str(spec.origin), point.module))
    return suites


def _matches(claim_id: str, pattern: str) -> bool:
    """By its id or its name, with or without its parameters. Square brackets also match themselves."""
    names = [form for whole in (claim_id, name_of(claim_id)) for form in (whole, whole.partition("[")[0])]
    return any(fnmatchcase(name, glob) for name in names for glob in {pattern, pattern.replace("[", "[[]")})

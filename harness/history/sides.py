"""The two sides of a comparison: private copies of the project, each with its own workers."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.claims.collect import Suite
from harness.claims.context import Settings
from harness.claims.spec import Spec
from harness.claims.suites import Selection, find_suites, own_suites
from harness.runner.pool import Pool, default_jobs
from harness.runner.worker import Launch

from .environments import declared_dependencies, interpreter_for
from .repository import Repository


@dataclass(frozen=True)
class Question:
    """What to compare, and how long it may take. `shared` names ignored files that both sides need."""

    suites: Sequence[str]
    patterns: Sequence[str]
    settings: Settings
    timeout: float
    budget: float
    shared: Sequence[Path] = ()


@dataclass(frozen=True)
class Side:
    pool: Pool
    suites: dict[str, Suite]
    specs: dict[str, Spec]


class DoesNotRun(ValueError):
    """A commit cannot be set up or imported."""


def label(commit: str | None) -> str:
    return commit[:8] if commit else "the working tree"


@contextmanager
def open_sides(
    repository: Repository, base: str, head: str | None, question: Question
) -> Iterator[tuple[Side, Side]]:
    """A `head` of None is the working tree. Leaving ends every worker and removes the copies."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="harness-"))).resolve()
        # Names of one length, because the length of a path moves a process's stack and with it the timings.
        copies = {scratch / "base": base, scratch / "head": head}
        for copy, commit in copies.items():
            _fill(repository, commit, copy, question.shared)
        projects = [copy / repository.project for copy in copies]
        found = _find_suites(repository, question.suites, projects)
        sides = []
        for (copy, commit), project, suites in zip(copies.items(), projects, found, strict=True):
            try:
                declared = declared_dependencies(project)
                alike = all(declared == declared_dependencies(other) for other in projects)
                python = sys.executable if alike else interpreter_for(declared, project)
                command = [
                    python,
                    "-P",
                    str(Path(__file__).with_name("redirect.py")),
                    str(repository.root),
                    str(copy),
                ]
                # Scores of short-lived workers follow, so let the first leave them bytecode.
                launch = Launch(question.timeout, command, project, {"PYTHONDONTWRITEBYTECODE": ""})
                pool = stack.enter_context(Pool(launch, default_jobs()))
                specs = pool.describe(suites)
            except ValueError as error:
                raise DoesNotRun(
                    f"{label(commit)} does not run: {str(error).replace(f'{project}/', '')}. "
                    "Choose a commit that imports, or leave that suite out with --suite."
                ) from None
            sides.append(
                Side(pool, {suite.name: suite for suite in suites}, {spec.id: spec for spec in specs})
            )
        yield sides[0], sides[1]


def selected_ids(base: Side, head: Side, patterns: Sequence[str]) -> list[str]:
    specs = head.specs | base.specs
    return [
        spec.id for spec in Selection([*base.suites, *head.suites], list(patterns)).pick(list(specs.values()))
    ]


def _fill(repository: Repository, commit: str | None, copy: Path, shared: Sequence[Path]) -> None:
    if commit:
        repository.copy_commit(commit, copy)
    else:
        repository.copy_working_tree(copy)
    (copy / repository.project).mkdir(parents=True, exist_ok=True)
    for path in shared:
        source = path.absolute().parent.resolve() / path.name
        if not (source.exists() and source.is_relative_to(repository.root)):
            raise ValueError(f"--share {path}: there is no such file or folder in the repository")
        link = copy / source.relative_to(repository.root)
        _link(source, link)


def _link(source: Path, link: Path) -> None:
    """Link what the copy lacks. What the commit holds stays its own."""
    if link.is_dir() and source.is_dir():
        for child in source.iterdir():
            _link(child, link / child.name)
    elif not (link.exists() or link.is_symlink()):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(source)


def _find_suites(repository: Repository, wanted: Sequence[str], projects: list[Path]) -> list[list[Suite]]:
    """Each side's own suites. One that only one side has is no fault: its claims are listed as one-sided."""
    found: list[list[Suite]] = [[] for _ in projects]
    for name in wanted or ["all"]:
        path = Path(name).expanduser()
        if path.is_absolute() and path.resolve().is_relative_to(repository.root):
            up = Path(*[".."] * len(repository.project.parts))
            name = str(up / path.resolve().relative_to(repository.root))
        per_side, faults = [], []
        for project in projects:
            try:
                per_side.append(own_suites(project) if name == "all" else find_suites([name], project))
            except ValueError as error:
                per_side.append([])
                faults.append(error)
        if not any(per_side):
            raise (
                faults[-1]
                if faults
                else ValueError("neither side has a suites/ folder here. Name suites with --suite.")
            )
        own = any(suite.module is None for suites in per_side for suite in suites)
        for kept, suites in zip(found, per_side, strict=True):
            kept += [suite for suite in suites if suite not in kept and not (own and suite.module)]
    return found

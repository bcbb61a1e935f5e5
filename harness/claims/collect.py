"""Importing a suite and listing what it declares."""

import importlib
import inspect
import sys
import traceback
from functools import cache
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType

from msgspec import Struct

from .declare import Benchmark, Claim, declared


class Suite(Struct, frozen=True):
    """A suite's file. `module` is set when the suite is installed and imports by that name."""

    name: str
    path: str
    module: str | None = None


def module_name(suite: Suite) -> str:
    if "." in suite.name:
        raise ValueError(
            f"{suite.path}: a suite's name cannot hold a dot, which separates the parts of an id"
        )
    return suite.module or f"{_package(Path(suite.path).parent)}.{suite.name}"


@cache
def collect(suite: Suite) -> dict[str, Claim[...] | Benchmark]:
    """The suite's claims and benchmarks by id. Any fault in the file is a ValueError with its line."""
    name = module_name(suite)
    try:
        importlib.import_module(name)
    except BaseException as error:
        declared.pop(name, None)
        raise ValueError(f"{_place(error, suite)}: {type(error).__name__}: {error}") from error
    found: dict[str, Claim[...] | Benchmark] = {}
    for item in (case for made in declared.get(name, []) for case in made.expand()):
        if found.setdefault(item.spec.id, item) is not item:
            line = inspect.unwrap(item.__wrapped__).__code__.co_firstlineno
            raise ValueError(f"{suite.path}:{line}: {item.spec.id} is declared twice")
    return found


class _FreshLoader(SourceFileLoader):
    """Bytecode files miss an edit that keeps the size and the second, so suites do without them."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


@cache
def _package(folder: Path) -> str:
    """Make `folder` a package, so that its suites can import each other and shadow no real module.

    The name leaves out the path, so that two checkouts of one project share cached artifacts.
    """
    name = "_suites"
    while name in sys.modules:
        name += "_"
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[name] = module_from_spec(spec)
    sys.path_importer_cache[str(folder)] = FileFinder(str(folder), (_FreshLoader, [".py"]))
    project = folder.parent if folder.name == "suites" else Path.cwd()
    sys.path[:0] = [str(root) for root in (project / "src", project) if root.is_dir()]
    sys.path.append(str(folder))
    return name


def _place(error: BaseException, suite: Suite) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == Path(suite.path).parent]
    return f"{own[-1].filename}:{own[-1].lineno}" if own else suite.path

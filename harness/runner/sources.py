"""Hashes of modules and of everything that they import, found without importing anything."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

import psutil

# The engine only calls the code being hashed, so editing it must not rebuild anything.
_SYSTEMS = ("harness.reference", "harness.suites")
_STARTED = psutil.Process().create_time()


def source_hashes(modules: Iterable[str], home: str) -> list[tuple[str, str]]:
    """Each module reached, with its hash. An installed library counts as one, unless `home` is in it."""
    hashes: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in hashes or (top == "harness" and not name.startswith(_SYSTEMS)):
            continue
        if top not in ("harness", home.partition(".")[0]) and (library := _library_hash(top)) is not None:
            hashes[top] = library
            continue
        if top != "harness" and top != name:  # importing a module runs its packages
            waiting.append(name.rpartition(".")[0])
        spec = _locate(name)
        if spec and spec.origin and Path(spec.origin).is_file():
            stat = Path(spec.origin).stat()
            hashes[name], imports = _scan(spec.origin, spec.parent, stat.st_mtime_ns)
            if stat.st_mtime > _STARTED + 1 and name in sys.modules:
                # Edited since this process began, which may be running the earlier text.
                hashes[name] += str(_STARTED)
            waiting += imports
    return sorted(hashes.items())


def source_files(module: str) -> list[tuple[str, str, str]]:
    """The name, the file and the hash of a module and of each that it reaches outside the libraries."""
    own = ("harness", module.partition(".")[0])
    return [
        (name, spec.origin, digest)
        for name, digest in source_hashes([module], home=module)
        if (name.partition(".")[0] in own or _library_hash(name.partition(".")[0]) is None)
        and (spec := _locate(name))
        and spec.origin
    ]


def imports_of(module: str) -> list[str]:
    spec = _locate(module)
    if not (spec and spec.origin and Path(spec.origin).is_file()):
        return []
    return _scan(spec.origin, spec.parent, Path(spec.origin).stat().st_mtime_ns)[1]


def imported_names(module: str, members: Iterable[str], level: int, package: str | None) -> list[str]:
    """The modules that one import statement may load; some of the names may be no modules."""
    try:
        base = importlib.util.resolve_name("." * level + module, package)
    except ImportError:
        return []
    return [base, *(f"{base}.{member}" for member in members)]


@cache
def _scan(origin: str, package: str | None, modified: int) -> tuple[str, list[str]]:
    content = Path(origin).read_bytes()
    imports: list[str] = []
    for node in ast.walk(ast.parse(content)) if origin.endswith(".py") else ():
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += imported_names(
                node.module or "", [alias.name for alias in node.names], node.level, package
            )
    return hashlib.sha256(content).hexdigest(), imports


def _locate(name: str) -> ModuleSpec | None:
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    parent, _, _ = name.rpartition(".")
    if not parent:
        return importlib.util.find_spec(name) if name else None
    above = _locate(parent)
    if above is None or not above.submodule_search_locations:
        return None
    try:
        return PathFinder.find_spec(name, list(above.submodule_search_locations))
    except KeyError:  # a namespace package, whose spec wants its parent imported
        namespace = ModuleSpec(name, None, is_package=True)
        leaf = name.rpartition(".")[2]
        namespace.submodule_search_locations = [str(Path(p, leaf)) for p in above.submodule_search_locations]
        return namespace


@cache
def _library_hash(top: str) -> str | None:
    """A hash of an installed package's own list of file hashes; None for code that is not installed."""
    spec = _locate(top)
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), "")) if spec else Path()
    if {"site-packages", "dist-packages"}.isdisjoint(place.parts):
        from_python = place.is_relative_to(Path(ast.__file__).parent) or not place.is_absolute()
        return "" if top in sys.stdlib_module_names and from_python else None
    distributions = list(importlib.metadata.distributions(name=top)) or [
        importlib.metadata.distribution(name)
        for name in importlib.metadata.packages_distributions().get(top, [])
    ]
    listed = [line for found in distributions for line in (found.read_text("RECORD") or "").splitlines()]
    files = sorted(line for line in listed if line.startswith(top) and "__pycache__" not in line)
    versions = [found.version for found in distributions]
    return hashlib.sha256(repr((versions, files)).encode()).hexdigest() if distributions else None

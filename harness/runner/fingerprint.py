"""A hash of a function, of the code that it can reach, and of the values that it is given.

Within the function's own file only what it refers to counts, so editing a claim beside an artifact
does not rebuild it. Other files count whole, with all that they import.
"""

import dis
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from harness.claims.declare import code_digest

from .reads import content_hash
from .sources import imported_names, imports_of, source_hashes

_UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError, ValueError)
# What Python adds to a class, some of it only once an instance has been pickled or the file has been moved.
_BOOKKEEPING = (
    "__slotnames__",
    "__dataclass_fields__",
    "_abc_impl",
    "__firstlineno__",
    "__annotate_func__",
    "__annotations_cache__",
)


def fingerprint(function: Callable[..., object], *values: object) -> tuple[str, set[str]]:
    """The hash, and the modules that it covers."""
    walk = _Walk(function.__module__)
    try:
        own = walk.digest((function, values))
    except _UNPICKLABLE as error:
        raise TypeError(
            f"the arguments of the artifact {function.__name__} cannot be hashed: {error}"
        ) from None
    reached = source_hashes(walk.modules, home=function.__module__)
    digest = hashlib.sha256(repr((own, reached, sys.version_info[:2])).encode()).hexdigest()
    return digest, {function.__module__, *dict(reached)}


class _Walk:
    """Pickles values into a hash, with code, paths and sets replaced by stable descriptions."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.modules: set[str] = set()
        self.entered: dict[int, object] = {}

    def digest(self, value: object) -> bytes:
        hasher = hashlib.sha256()
        pickler = _Pickler(SimpleNamespace(write=hasher.update), protocol=4)
        pickler.describe = self.describe
        pickler.dump(value)
        return hasher.digest()

    def describe(self, value: Any) -> bytes | None:
        if type(value) is str:  # pickle would otherwise tell equal strings apart by identity
            return repr(value).encode()
        if isinstance(value, set | frozenset):
            return b"set" + b"".join(sorted(map(self.digest, value)))
        if isinstance(value, Path):
            return self.digest(_path_contents(value))
        if isinstance(value, ModuleType):
            # `import a.b` binds the name a, through which b is reached.
            below = (name for name in imports_of(self.home) if name.startswith(f"{value.__name__}."))
            self.modules.update([value.__name__, *below])
            return value.__name__.encode()
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        if isinstance(value, property):
            return self.digest((value.fget, value.fset))
        if callable(value) and hasattr(value, "__wrapped__"):  # claims, caches, compiled functions
            return self.digest(value.__wrapped__)
        torch = sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor):  # its pickle holds an address
            raw = value.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy()
            return self.digest((str(value.dtype), tuple(value.shape), raw))
        return None

    def _definition(self, value: FunctionType | type) -> bytes:
        name = f"{value.__module__}.{value.__qualname__}"
        if id(value) in self.entered:
            return name.encode()
        self.entered[id(value)] = value
        module = value.__module__ if isinstance(value, type) else value.__globals__.get("__name__", "")
        if module != self.home:
            self.modules.add(module)
        parts: list[object] = []
        if isinstance(value, FunctionType):
            parts = [code_digest(value.__code__), value.__defaults__, value.__kwdefaults__, *_captured(value)]
            if module == self.home:
                parts += self._referenced(value)
        elif module == self.home:
            members = [getattr(m, "func", m) for key, m in vars(value).items() if key not in _BOOKKEEPING]
            parts = [value.__bases__, *(m for m in members if not inspect.isgetsetdescriptor(m))]
        return self.digest((name, [self._lenient(part) for part in parts]))

    def _referenced(self, function: FunctionType) -> list[object]:
        scope, names = function.__globals__, set[str]()
        for code in _nested(function.__code__):
            steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
            for index, step in enumerate(steps):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    names.add(step.argval)
                elif step.opname == "IMPORT_NAME":
                    level, members = steps[index - 2].argval, steps[index - 1].argval
                    self.modules.update(
                        imported_names(step.argval, members or (), level, scope.get("__package__"))
                    )
        return [(name, scope[name]) for name in sorted(names) if name in scope]

    def _lenient(self, value: object) -> bytes:
        """A lock or an open file has no value to hash; the file that made it stands in."""
        try:
            return self.digest(value)
        except _UNPICKLABLE:
            self.modules.add(self.home)
            return type(value).__name__.encode()


class _Pickler(pickle.Pickler):
    describe: Callable[[object], bytes | None]

    def persistent_id(self, value: object) -> bytes | None:
        return self.describe(value)


def _captured(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # a variable not yet assigned
            continue


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _path_contents(path: Path) -> object:
    if not path.is_dir():
        return path.name, content_hash(path)
    stats = ((file.relative_to(path), file.stat()) for file in sorted(path.rglob("*")) if file.is_file())
    return [(str(name), stat.st_size, stat.st_mtime_ns) for name, stat in stats]

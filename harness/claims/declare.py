"""The `claim` and `benchmark` decorators. A bad declaration raises where it stands."""

import hashlib
import inspect
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, Literal, Self, overload

from msgspec.structs import replace

from .parameters import Each, combinations, label, signature
from .spec import Control, Kind, Mark, Spec
from .targets import Target

Setup = Callable[[], Callable[[], object]]

MAX_SEEDS = 1000
BENCHMARK_PROCESSES = 5


@dataclass
class Claim[**P]:
    """A declared claim. Calling it calls the function."""

    __wrapped__: Callable[P, float]
    spec: Spec
    cases: Mapping[str, Mapping[str, Any]]
    swaps: list[dict[str, Any]] = field(default_factory=list)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> float:
        return self.__wrapped__(*args, **kwargs)

    def must_pass(self, **arguments: Any) -> Self:
        """Add a control: with these arguments the claim must pass, or it is an `error`."""
        return self._control("pass", arguments)

    def must_fail(self, **arguments: Any) -> Self:
        """Add a control: with these arguments the claim must fail, or it is an `error`."""
        return self._control("fail", arguments)

    def expand(self) -> list[Self]:
        """One claim for each combination of parameters."""
        return [
            type(self)(self.__wrapped__, replace(self.spec, id=self.spec.id + ending), {"": case}, self.swaps)
            for ending, case in self.cases.items()
        ]

    def measure(self, seed: int, control: int | None) -> object:
        arguments = {**self.cases[""], **({} if control is None else self.swaps[control])}
        function: Callable[..., object] = self.__wrapped__
        return function(**arguments, **({"seed": seed} if _takes_seed(function) else {}))

    def _control(self, expected: Literal["pass", "fail"], arguments: dict[str, Any]) -> Self:
        swappable = [name for name in signature(self.__wrapped__).parameters if name != "seed"]
        if not arguments or not arguments.keys() <= set(swappable):
            raise TypeError(
                f"a control of {self.spec.id} must swap some of its arguments "
                f"({', '.join(swappable) or 'it has none'}); got {', '.join(arguments) or 'none'}"
            )
        shown = ", ".join(f"{name}={label(value)}" for name, value in arguments.items())
        self.spec.controls.append(Control(arguments=shown, expected=expected))
        self.swaps.append(arguments)
        return self


@dataclass
class Benchmark:
    """A declared benchmark. Calling it does the set-up and returns the function to time."""

    __wrapped__: Setup
    spec: Spec

    def expand(self) -> list[Self]:
        return [self]

    def __call__(self) -> Callable[[], object]:
        timed = self.__wrapped__()
        if not callable(timed):
            raise TypeError("a benchmark must do its set-up and return the function to time")
        return timed


# Declarations by module name. Collecting from here, not from globals, shows up a name used twice.
declared: dict[str, list[Claim[...] | Benchmark]] = {}


def claim[**P](
    target: Target,
    *,
    unit: str = "",
    source: str = "",
    seeds: int | None = None,
    better: Literal["higher", "lower"] | None = None,
    tolerance: float | None = None,
    version: int = 1,
    each: Each | None = None,
    timed: bool = False,
    implied: bool = False,
    proxy: bool = False,
    full_only: bool = False,
) -> Callable[[Callable[P, float]], Claim[P]]:
    """Declare that a function's value lies in `target`. The docstring is the statement, then the method.

    A function with a `seed` parameter, or a `timed` one, is sampled up to `seeds` times (10 by default).
    `tolerance` is the change between two runs that matters, in `unit`. Raise `version` when the value
    comes to mean something else. `each` maps parameters to their values, and makes one claim of every
    combination.
    """
    if not isinstance(target, Target):
        raise TypeError("@claim needs a target, as in @claim(at_most(1)); also at_least, about or exactly")
    if better not in (None, "higher", "lower"):
        raise ValueError(f"better must be 'higher' or 'lower', got {better!r}")
    if seeds is not None and not (isinstance(seeds, int) and 2 <= seeds <= MAX_SEEDS):
        raise ValueError(f"seeds must be a whole number from 2 to {MAX_SEEDS}, got {seeds!r}")
    if tolerance is not None and not (isinstance(tolerance, int | float) and 0 <= tolerance < math.inf):
        raise ValueError(f"tolerance must be a finite number, zero or more, got {tolerance!r}")
    if not (isinstance(unit, str) and isinstance(source, str)):
        raise TypeError("unit and source must be text")
    marks: dict[Mark, bool] = {"implied": implied, "proxy": proxy, "full-only": full_only}

    def declare(function: Callable[P, float]) -> Claim[P]:
        kind: Kind = "timed" if timed else "sampled" if _takes_seed(function) else "exact"
        if kind == "exact" and seeds is not None:
            raise TypeError(f"seeds={seeds} needs a `seed` parameter on {function.__name__}")
        cap = 1 if kind == "exact" else seeds or 10
        spec = _describe(function, kind, target, unit, version, cap, given=["seed", *(each or ())])
        spec.source, spec.better = source, better or target.better
        spec.tolerance = None if tolerance is None else float(tolerance)
        spec.marks = [mark for mark, wanted in marks.items() if wanted]
        made = Claim(function, spec, combinations(function, each or {}))
        _register(made)
        return made

    return declare


@overload
def benchmark(setup: Setup, /) -> Benchmark: ...
@overload
def benchmark(*, version: int) -> Callable[[Setup], Benchmark]: ...
def benchmark(setup: Setup | None = None, /, *, version: int = 1) -> Benchmark | Callable[[Setup], Benchmark]:
    """Declare a benchmark: a function that does its set-up and returns the function to time."""

    def declare(function: Setup) -> Benchmark:
        made = Benchmark(
            function, _describe(function, "benchmark", Target(), "seconds", version, BENCHMARK_PROCESSES)
        )
        _register(made)
        return made

    return declare if setup is None else declare(setup)


def code_digest(code: CodeType) -> str:
    """A hash of what a function does, which ignores its comments and its place in the file."""
    constants = [
        code_digest(c) if isinstance(c, CodeType) else sorted(map(repr, c)) if isinstance(c, frozenset) else c
        for c in code.co_consts
    ]
    return _digest(code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable, constants)


def _describe(
    function: object,
    kind: Kind,
    target: Target,
    unit: str,
    version: int,
    seeds: int,
    given: Collection[str] = (),
) -> Spec:
    if not (inspect.isfunction(function) and function.__name__.isidentifier()):
        raise TypeError("a claim or benchmark must be a named function")
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise TypeError(f"{function.__name__} must return its value: it cannot be async or a generator")
    for name, parameter in signature(function).parameters.items():
        variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if parameter.default is parameter.empty and not variadic and name not in given:
            raise TypeError(f"parameter {name!r} of {function.__name__} needs a default")
    statement, _, method = (inspect.getdoc(function) or function.__name__.replace("_", " ")).partition("\n\n")
    return Spec(
        id=f"{function.__module__.rpartition('.')[2]}.{function.__name__}",
        statement=" ".join(statement.split()),
        method="\n\n".join(" ".join(paragraph.split()) for paragraph in method.split("\n\n")),
        source="",
        unit=unit,
        kind=kind,
        target=target,
        better=target.better,
        tolerance=None,
        max_seeds=seeds,
        marks=[],
        controls=[],
        protocol=_digest(kind, unit, version),
        definition=code_digest(inspect.unwrap(function).__code__),
    )


def _register(made: Claim[...] | Benchmark) -> None:
    declared.setdefault(made.__wrapped__.__module__, []).append(made)


def _takes_seed(function: Callable[..., object]) -> bool:
    return "seed" in signature(function).parameters


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

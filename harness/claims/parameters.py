"""Parametrised claims: the combinations of their arguments, and what each is called."""

import annotationlib
import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

# For each parameter, its values, or a mapping from labels to them.
Each = Mapping[str, Iterable[Any]]

MAX_COMBINATIONS = 10_000


def signature(function: Callable[..., object]) -> inspect.Signature:
    """Its annotations may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)


def combinations(function: Callable[..., object], each: Each) -> dict[str, dict[str, Any]]:
    """The arguments of each combination, by the ending of its id, such as `[int8-32]`."""
    if not isinstance(each, Mapping):
        raise TypeError('each maps parameters to their values, as in each={"bits": [4, 8]}')
    known = [name for name in signature(function).parameters if name != "seed"]
    if unknown := [name for name in each if name not in known]:
        raise TypeError(
            f"each names {unknown[0]!r}, but {function.__name__} can vary {', '.join(known) or 'nothing'}"
        )
    axes = [_labelled(name, values) for name, values in each.items()]
    if math.prod(map(len, axes)) > MAX_COMBINATIONS:
        raise ValueError(f"each makes more than {MAX_COMBINATIONS:,} claims of {function.__name__}")
    cases: dict[str, dict[str, Any]] = {}
    for chosen in product(*axes):
        ending = f"[{'-'.join(name for name, _ in chosen)}]" if chosen else ""
        if ending in cases:
            raise ValueError(f"two cases are both called {ending}; give a mapping from labels to values")
        cases[ending] = {name: value for name, (_, value) in zip(each, chosen, strict=True)}
    return cases


def label(value: object) -> str:
    """A value's name, or how it prints. It is the same in every process."""
    if isinstance(value, str):
        return value
    name = getattr(value, "name", None) or getattr(value, "__name__", None)
    return name if isinstance(name, str) else " ".join(re.sub(r" at 0x\w+", "", repr(value)).split())[:80]


def _labelled(parameter: str, values: Iterable[Any]) -> list[tuple[str, Any]]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"each needs a list of values for {parameter!r}, got {values!r}")
    if isinstance(values, Mapping):
        found = [(label(key), value) for key, value in values.items()]
    else:
        found = [(label(value), value) for value in values]
    if not found:
        raise ValueError(f"each gives no value for {parameter!r}")
    return sorted(found, key=lambda pair: pair[0]) if isinstance(values, set | frozenset) else found

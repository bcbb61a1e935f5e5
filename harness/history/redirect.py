"""Start a worker that imports a copy of the project wherever Python would import the checkout.

Run as a script: `redirect.py CHECKOUT COPY PIPES...`. An editable install points into the checkout, by a
path entry or by a finder of its own; both are turned to the copy. It imports only the standard library
until that is done, because the project being compared may be this one.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType


class Redirect:
    def __init__(self, checkout: str, copy: str) -> None:
        self.checkout, self.copy = checkout, copy

    def moved(self, path: str) -> str:
        """The same place in the copy. An environment or a copy that lies inside the checkout stays."""
        if "site-packages" in path or path.startswith((f"{sys.base_prefix}/lib/python", self.copy)):
            return path
        real = os.path.realpath(path)
        return self.copy + real[len(self.checkout) :] if f"{real}/".startswith(f"{self.checkout}/") else path

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None:
            return None
        if not (spec.origin and spec.has_location):
            places = list(spec.submodule_search_locations or ())
            if (moved := [self.moved(place) for place in places]) != places:
                spec.submodule_search_locations = moved
            return spec
        origin = Path(self.moved(spec.origin))
        if str(origin) == spec.origin:
            return spec
        if origin.exists():
            return spec_from_file_location(name, origin)
        # In this commit a module may be a package, or the other way round.
        folder = origin.parents[1] if origin.stem == "__init__" else origin.parent
        if other_form := PathFinder.find_spec(name, [str(folder)]):
            return other_form
        raise ModuleNotFoundError(f"No module named {name!r} in this commit", name=name)


if __name__ == "__main__":
    redirect = Redirect(*sys.argv[1:3])
    roots = [str(root) for root in (Path.cwd() / "src", Path.cwd()) if root.is_dir()]
    sys.path[:] = [*roots, *map(redirect.moved, sys.path)]
    sys.meta_path.insert(0, redirect)

    from harness.runner.serve import main

    main()

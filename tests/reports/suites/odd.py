"""Claims whose every text is the environment's ODD_TEXT, and whose evidence is as awkward as can be."""

import math
import os

from harness import Curve, Table, at_most, claim, evidence, uses_data

TEXT = os.environ["ODD_TEXT"] + "\x00"


def described(function):
    function.__doc__ = f"statement {TEXT}\n\nmethod {TEXT}"
    return function


@claim(at_most(1), unit=f"unit {TEXT}", source=f"source {TEXT}")
@described
def texts(label=""):
    evidence(f"name {TEXT}", f"value {TEXT}")
    evidence(f"table {TEXT}", Table([f"column {TEXT}", "n"], [[f"cell {TEXT}", 1]]))
    evidence(f"curve {TEXT}", Curve(f"x {TEXT}", f"y {TEXT}", {f"series {TEXT}": [(TEXT, 1), ("b", 2)]}))
    uses_data(f"data {TEXT}", "0" * 64)
    return 0 if label else 2


texts.must_pass(label="<b>|`")


@claim(at_most(1))
def raises():
    if "LATER" in os.environ:
        print(f"printed {TEXT}\n```\n# still output")
        raise RuntimeError(f"error {TEXT}")
    return 0


@claim(at_most(1), each={"tag": ['<i>"a b"|#%']})
def shapes(tag=""):
    """12. A statement that starts like a list."""
    evidence("no rows", Table(["a", "b"], []))
    evidence("no columns", Table([], []))
    evidence("", Table(["untitled"], [[None]]))
    evidence("no series", Curve("x", "y", {}))
    evidence("nothing finite", Curve("x", "y", {"a": [(0, math.nan), (math.inf, 1)], "b": []}))
    evidence("one point", Curve("x", "y", {"a": [(0, 0)], "b": []}))
    evidence("one x twice", Curve("x", "y", {"a": [(5, 61), (5, 62)]}))
    evidence("extremes", Curve("x", "y", {"a": [(5e-324, -1.7e308), (1.7e308, 1.7e308)]}))
    evidence("long word", "w" * 300)
    return -1.7e308

"""What a claim reports beside its value."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, SupportsFloat

from msgspec import Struct

Cell = int | float | str | None

if TYPE_CHECKING:
    Rows = Sequence[Sequence[object]]
    Series = Mapping[str, Sequence[tuple[object, object]]]
else:  # Authors may pass any numbers; `storable` narrows them to what the record holds.
    Rows = list[list[Cell]]
    Series = dict[str, list[tuple[Cell, Cell]]]


class Table(Struct, tag="table"):
    """Evidence in rows. A cell is a number, text or None."""

    columns: Sequence[str]
    rows: Rows


class Curve(Struct, tag="curve"):
    """Evidence as named series of (x, y) points."""

    x_label: str
    y_label: str
    series: Series


Evidence = Cell | Table | Curve


class Notes(Struct):
    """The evidence, data hashes and reasons against a pass that one evaluation gave."""

    evidence: dict[str, Evidence] = {}
    data: dict[str, str] = {}
    withheld: list[str] = []

    def absorb(self, other: Notes) -> None:
        self.evidence |= other.evidence
        self.data |= other.data
        self.withheld += [reason for reason in other.withheld if reason not in self.withheld]


def storable(value: object) -> Evidence:
    """`value` in plain Python types. Strict JSON has no NaN or infinity, so those become text."""
    if isinstance(value, Table):
        if any(len(row) != len(value.columns) for row in value.rows):
            raise ValueError(f"every row of a table needs {len(value.columns)} cells, one per column")
        return Table([str(name) for name in value.columns], [[_cell(c) for c in row] for row in value.rows])
    if isinstance(value, Curve):
        series = {str(name): [(_cell(x), _cell(y)) for x, y in line] for name, line in value.series.items()}
        return Curve(str(value.x_label), str(value.y_label), series)
    return _cell(value)


def clean_text(text: object) -> str:
    """Text that UTF-8 can hold: file names and tracebacks may carry lone surrogates."""
    return str(text).encode(errors="backslashreplace").decode()


def _cell(value: object) -> Cell:
    if value is None:
        return None
    if isinstance(value, str | bool):
        return clean_text(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, SupportsFloat) and not getattr(value, "ndim", 0):
        number = float(value)
        return number if math.isfinite(number) else str(number)
    raise TypeError(f"evidence is a number, text, a Table or a Curve, not {type(value).__name__}")

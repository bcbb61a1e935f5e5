"""Laying a table out in the width that a terminal has."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

_GAP = Text("   ")
_NARROWEST = 12  # prose is never wrapped to less
_LONGEST_WORD = 48  # a longer one may be broken


def lay_out(out: Console, header: Sequence[Text], rows: Sequence[Sequence[Text]]) -> Iterator[Text]:
    """The lines: columns if they fit without breaking a word or a number, else one block per row."""
    widths = _widths([header, *rows], out.width - len(_GAP) * (len(header) - 1))
    if widths is None:
        for row in rows:
            yield from row[0].wrap(out, out.width)
            for name, cell in zip(header[1:], row[1:], strict=False):
                if cell:
                    lines = Text.assemble(name.plain, ": ", cell).wrap(out, max(out.width - 2, 1))
                    yield from (Text.assemble("  ", line) for line in lines)
        return
    yield from _lines(out, header, widths)
    yield Text("─" * (sum(widths) + len(_GAP) * (len(widths) - 1)))
    for row in rows:
        yield from _lines(out, row, widths)


def _widths(rows: Sequence[Sequence[Text]], room: int) -> list[int] | None:
    if room < len(rows[0]):
        return None
    columns = [[cell.plain for cell in column] for column in zip(*rows, strict=False)]
    widths = [min(max(map(cell_len, column)), room) for column in columns]
    if sum(widths) <= room:
        return widths
    words = [max(map(cell_len, " ".join(column).split()), default=0) for column in columns]
    least = [
        min(width, max(word, _NARROWEST), _LONGEST_WORD) for width, word in zip(widths, words, strict=True)
    ]
    if sum(least) > room:
        return None
    for _ in range(sum(widths) - room):
        widths[max(range(len(widths)), key=lambda column: widths[column] - least[column])] -= 1
    return widths


def _lines(out: Console, row: Sequence[Text], widths: Sequence[int]) -> Iterator[Text]:
    cells = [
        [cell] if cell.cell_len <= width else cell.wrap(out, width)
        for cell, width in zip(row, widths, strict=False)
    ]
    for parts in zip_longest(*cells, fillvalue=Text()):
        pairs = zip(parts, widths, strict=False)
        line = _GAP.join(Text.assemble(part, " " * (width - part.cell_len)) for part, width in pairs)
        line.rstrip()
        yield line

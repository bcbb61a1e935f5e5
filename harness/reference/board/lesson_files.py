"""Files of prompts and answers: CSV as spreadsheets save it, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from harness.files import write_atomically
from harness.reference.data.text import read_text

from .lexicon import MAX_LESSONS
from .words import check, plain

MAX_FILE_BYTES = 100_000_000
NAMES = {
    "prompt": ("prompt", "question", "input", "query", "text", "q"),
    "answer": ("answer", "response", "reply", "output", "completion", "label", "intent", "a"),
}
_HEADER_WITHIN = 50  # rows
_FAULTS_SHOWN = 5

# A row's number, with its prompt and answer or with what is wrong with it.
_Row = tuple[int, tuple[str, str] | str]


def read_lessons(path: Path, encoding: str = "utf-8") -> tuple[list[tuple[str, str]], int]:
    """The lessons, and the number of rows that a later row with the same prompt overrides.

    If any row is bad, the error lists the first few and nothing is returned.
    """
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes")
    if path.suffix.lower() in {".xlsx", ".xls", ".ods", ".numbers"}:
        raise ValueError(f"{path} is a workbook. Save it as CSV.")
    text = read_text(path, encoding)
    is_json = path.suffix.lower() in {".jsonl", ".ndjson", ".json"} or text.lstrip().startswith("{")
    if re.match(r"\s*\[\s*\{", text):
        raise ValueError(f"{path} is a JSON array. Write it as JSON Lines, with one object on each line.")
    lessons: dict[str, tuple[str, str]] = {}
    faults, overridden = [], 0
    for count, (number, row) in enumerate(_json_rows(text) if is_json else _csv_rows(text, path), 1):
        if count > MAX_LESSONS:
            raise ValueError(f"{path} has more than the limit of {MAX_LESSONS:,} rows")
        if isinstance(row, str):
            faults.append(f"{'line' if is_json else 'row'} {number}: {row}")
        else:
            key = plain(row[0])
            overridden += lessons.get(key, row)[1] != row[1]
            lessons[key] = row
    if faults:
        more = [f"and {len(faults) - _FAULTS_SHOWN:,} more"] * (len(faults) > _FAULTS_SHOWN)
        raise ValueError(f"{path}, {'; '.join(faults[:_FAULTS_SHOWN] + more)}. Nothing was taught.")
    if not lessons:
        raise ValueError(f"{path} has no rows of prompts and answers")
    return list(lessons.values()), overridden


def write_lessons(path: Path, lessons: Iterable[tuple[str, str]]) -> None:
    """Write JSON Lines to a new file. A spreadsheet would run a CSV cell that starts with "="."""
    if path.suffix.lower() == ".csv":
        raise ValueError("an export is JSON Lines, so give it a name such as lessons.jsonl")
    if path.exists():
        raise ValueError(f"{path} exists already")
    lines = (json.dumps(dict(zip(NAMES, lesson, strict=True)), ensure_ascii=False) for lesson in lessons)
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode())


def _columns(names: Sequence[str]) -> list[int]:
    """Where the prompt and the answer stand, or nothing if either is missing."""
    folded = [name.strip(" \t\n\xa0:*").casefold().removesuffix("s") for name in names]
    chosen = [next((name for name in aliases if name in folded), "") for aliases in NAMES.values()]
    if not all(chosen):
        return []
    if twice := [name for name in chosen if folded.count(name) > 1]:
        raise ValueError(f"{twice[0]!r} is named twice")
    return [folded.index(name) for name in chosen]


def _pair(values: Sequence[object]) -> tuple[str, str]:
    texts = []
    for what, value in zip(NAMES, values, strict=True):
        if not isinstance(value, str):
            raise ValueError(f"the {what} is not text")
        check(value, what)
        texts.append(value.strip())
    return texts[0], texts[1]


def _json_rows(text: str) -> Iterator[_Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            # Numbers stay as they were written, and an object becomes a tuple of its fields.
            fields = json.loads(line, parse_int=str, parse_float=str, object_pairs_hook=tuple)
            if not isinstance(fields, tuple) or not (columns := _columns([name for name, _ in fields])):
                raise ValueError('it is not one object with a "prompt" and an "answer"')
            yield number, _pair([fields[column][1] for column in columns])
        except json.JSONDecodeError, RecursionError:
            yield number, "it is not one whole JSON object"
        except ValueError as error:
            yield number, str(error)


def _csv_rows(text: str, path: Path) -> Iterator[_Row]:
    separator, start, header = _header(text, path)
    columns = _columns(header)
    width = max(place for place, name in enumerate(header, 1) if name.strip())
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if number <= start or cells == header or not "".join(cells).strip():
                continue
            try:
                if "".join(cells[width:]).strip():
                    raise ValueError(
                        f"it has more cells than the header; quote text that holds {separator!r}"
                    )
                yield number, _pair([cells[column] if column < len(cells) else "" for column in columns])
            except ValueError as error:
                yield number, str(error)
    except csv.Error as error:
        yield number + 1, f"a quote is misplaced or never closed, or a cell is too long ({error})"


def _header(text: str, path: Path) -> tuple[str, int, list[str]]:
    """The separator, the header's row number and its cells. Titles may stand above it."""
    found = []
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(islice(rows, _HEADER_WITHIN), 1):
            try:
                if _columns(cells):
                    found.append((separator, number, cells))
                    break
            except ValueError as error:
                raise ValueError(f"{path}, row {number}: {error}") from None
    if not found:
        raise ValueError(f'{path} needs a header row with the columns "prompt" and "answer"')
    return min(found, key=lambda header: header[1])

"""Reading and writing records and baselines as strict, schema-checked JSON."""

import contextlib
import re
import textwrap
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import jsonschema
import msgspec

from harness.files import write_atomically

from .record import SCHEMA_VERSION, Baseline, ComparisonReport, Record

MAX_BYTES = 100_000_000
MAX_DEPTH = 32
RECORD_NAME = "result.json"

Document = Record | Baseline | ComparisonReport
KINDS: dict[type[Document], str] = {Record: "record", Baseline: "baseline", ComparisonReport: "comparison"}


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def write_document(path: Path, document: Document) -> None:
    content = to_json(document)
    _check(msgspec.json.decode(content), type(document))
    write_atomically(path, content)


def read_document(path: Path) -> Document:
    """A stored document, or a run's folder. Anything else is a ValueError naming the file and the fault."""
    if path.is_dir():
        path /= RECORD_NAME
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
        raw = _parse(path.read_text(encoding="utf-8-sig").encode())
        if not isinstance(raw, dict):
            raise ValueError("it is not a JSON object")
        if _deeper_than(raw, MAX_DEPTH):
            raise RecursionError
        if isinstance(version := raw.get("schema_version"), int) and version > SCHEMA_VERSION:
            raise ValueError(
                f"its schema version is {version}, newer than {SCHEMA_VERSION}; upgrade claim-harness"
            )
        kind: type[Document] = (
            Baseline if "accepted" in raw else ComparisonReport if "comparisons" in raw else Record
        )
        _check(raw, kind)
        return msgspec.convert(raw, kind)
    except RecursionError:
        fault = f"it is nested more than {MAX_DEPTH} deep"
    except UnicodeError:
        fault = "it is not UTF-8 text"
    except (ValueError, msgspec.MsgspecError) as error:
        fault = str(error)
    raise ValueError(f"{path} is not a valid record or baseline: {fault}")


def read_record(path: Path) -> Record:
    if isinstance(document := read_document(path), Record):
        return document
    raise ValueError(f"{path} is a {KINDS[type(document)]}, not the record of a run")


def skim_record(path: Path) -> Record:
    """For reading many records. The types that the schema is made from check it, a hundred times faster."""
    if path.stat().st_size <= MAX_BYTES:
        with contextlib.suppress(msgspec.MsgspecError, RecursionError, UnicodeError):
            return msgspec.json.decode(path.read_bytes(), type=Record)
    return read_record(path)


def generated_schema(kind: type[Document]) -> bytes:
    """What the published schema file must hold."""
    return to_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)})


def schema_file(kind: type[Document]) -> Path:
    return Path(str(resources.files(__package__) / f"{KINDS[kind]}.schema.json"))


@cache
def _validator(kind: type[Document]) -> jsonschema.Draft202012Validator:
    return jsonschema.Draft202012Validator(msgspec.json.decode(schema_file(kind).read_bytes()))


def _parse(content: bytes) -> Any:
    """A fault is placed by its line, as people mend baselines in an editor after a merge."""
    try:
        return msgspec.json.decode(content)
    except msgspec.DecodeError as error:
        if not (place := re.search(r"byte (\d+)", str(error))):
            raise
        line = content.count(b"\n", 0, int(place[1])) + 1
        raise ValueError(str(error).replace(place[0], f"line {line}")) from None


def _deeper_than(raw: Any, depth: int) -> bool:
    level = [raw]
    for _ in range(depth):
        inner = (item for outer in level for item in (outer.values() if type(outer) is dict else outer))
        level = [item for item in inner if type(item) in (dict, list)]
    return bool(level)


def _check(raw: Any, kind: type[Document]) -> None:
    if error := next(_validator(kind).iter_errors(raw), None):
        raise ValueError(f"at {error.json_path}, {textwrap.shorten(error.message, 200)}")


if __name__ == "__main__":
    for published in KINDS:
        schema_file(published).write_bytes(generated_schema(published))

"""A run as one HTML page that needs nothing else."""

import base64
import hashlib
from pathlib import Path

import jinja2

from harness.claims.notes import Curve, Table
from harness.results.record import Record

from . import phrases, plots
from .plain import printable

_TEMPLATES = Path(__file__).with_name("templates")


def render_html(record: Record) -> str:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"phrases": phrases, "plots": plots}
    jinja.tests |= {
        "curve": lambda item: isinstance(item, Curve),
        "table": lambda item: isinstance(item, Table),
    }
    jinja.filters["numeric_columns"] = _numeric_columns
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    # Without a baseline nothing has changed, though the gate calls each failure new.
    changes = sorted(phrases.news(record), key=lambda found: not found.blocks) if record.gate.baseline else []
    return jinja.get_template("page.html").render(
        record=record,
        changes=changes,
        findings={found.id: found for found in [*record.gate.findings, *reversed(changes)]},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _shown(value: object) -> object:
    # Markup is a subclass of str, and holds only what has been through here already.
    return printable(value) if type(value) is str else value


def _numeric_columns(item: Table | Curve) -> set[int]:
    """Which columns of the item's text table hold numbers, and so align to the right."""
    if isinstance(item, Curve):
        return set(range(1, len(item.series) + 1))
    return {column for row in item.rows for column, cell in enumerate(row) if isinstance(cell, int | float)}

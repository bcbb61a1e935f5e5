"""The reports that are stored beside each record."""

from collections.abc import Callable

from harness.results.record import Record

from .html import render_html
from .junit import render_junit
from .markdown import render_markdown

# Each format's file in a run's folder, and what renders it.
REPORTS: dict[str, tuple[str, Callable[[Record], str]]] = {
    "html": ("report.html", render_html),
    "markdown": ("report.md", render_markdown),
    "junit": ("junit.xml", render_junit),
}


def render_reports(record: Record) -> dict[str, str]:
    return {name: render(record) for name, render in REPORTS.values()}

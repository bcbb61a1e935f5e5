"""The reports that are stored beside each record."""

from harness.results.record import Record

from .junit import render_junit
from .markdown import render_markdown


def render_reports(record: Record) -> dict[str, str]:
    return {"report.md": render_markdown(record), "junit.xml": render_junit(record)}

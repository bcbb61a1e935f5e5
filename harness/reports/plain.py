"""Keeping users' text from acting on a terminal or breaking a document."""

import re

# Control characters, the marks that reorder text, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with its control characters spelled out. Tabs and line feeds stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match.group())[1:-1], text)

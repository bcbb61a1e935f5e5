"""The data sets, and reading of users' text. Everything carries the hash of what was read."""

from .digits import Digits, mnist
from .text import Corpus, corpus, read_text, stream_text

__all__ = ["Corpus", "Digits", "corpus", "mnist", "read_text", "stream_text"]

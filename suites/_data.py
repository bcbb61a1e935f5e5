"""The data that the run's settings call for, with its hash recorded in the result."""

from harness import settings, uses_data
from harness.reference.data import Corpus, Digits, corpus, mnist


def digits() -> Digits:
    found = mnist(settings().profile == "full")
    uses_data(found.name, found.sha256)
    return found


def text() -> Corpus:
    found = corpus(settings().profile == "full", settings().text, settings().encoding)
    uses_data(found.name, found.sha256)
    return found

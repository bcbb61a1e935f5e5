"""What a claim can ask of, and tell, the run that is evaluating it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NoReturn

from msgspec import Struct

from .notes import Notes, clean_text, storable

Profile = Literal["quick", "full"]


class Settings(Struct, frozen=True):
    """The options of a run that can change what a claim measures."""

    profile: Profile = "quick"
    seed: int = 0
    device: str = "cpu"
    text: str | None = None
    encoding: str = "utf-8"


class Skipped(BaseException):
    """Raised by `skip`. It is no Exception, so that a claim's own handlers let it through."""


class Invalid(AssertionError):
    """Raised by `require`."""


class Evaluation(Struct):
    """One call of a claim or an artifact. Only a `detailed` one computes lazy evidence."""

    settings: Settings
    detailed: bool
    notes: Notes


# A plain stack, not a context variable, so that threads started by a claim see it too.
_active: list[Evaluation] = []


def current() -> Evaluation:
    """The evaluation in progress. Outside a run, a throwaway one lets claims be called as functions."""
    return _active[-1] if _active else Evaluation(Settings(), False, Notes())


@contextmanager
def evaluating(chosen: Settings, *, detailed: bool) -> Iterator[Notes]:
    _active.append(Evaluation(chosen, detailed, Notes()))
    try:
        yield _active[-1].notes
    finally:
        _active.pop()


def settings() -> Settings:
    """The run's `profile`, `seed`, `device`, `text` (a path, or None) and its `encoding`."""
    return current().settings


def evidence(name: str, value: object) -> None:
    """Attach a number, text, a `Table` or a `Curve` to the result.

    The first sample's evidence is kept. Pass a function for evidence that costs time: it is called
    for that sample alone.
    """
    if callable(value):
        if not current().detailed:
            return
        value = value()
    current().notes.evidence[clean_text(name)] = storable(value)


def uses_data(name: str, sha256: str) -> None:
    """Record the hash of a data set. Results on different data are never compared."""
    current().notes.data[clean_text(name)] = clean_text(sha256)


def withhold_pass(reason: str) -> None:
    """Let the claim fail but not pass, as when one of its trainings diverged."""
    current().notes.absorb(Notes(withheld=[clean_text(reason)]))


def require(condition: object, message: str) -> None:
    """A validity check. If it does not hold, the claim is an `error`: its number would mean nothing."""
    if not condition:
        raise Invalid(message)


def skip(reason: str) -> NoReturn:
    """End the claim as `skipped`. The reason should say how to run it."""
    raise Skipped(reason)

"""Text corpora and their splits."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .downloads import Published

MAX_TEXT_BYTES = 1_000_000_000

_SHAKESPEARE = Published(
    "tinyshakespeare.txt",
    "https://raw.githubusercontent.com/karpathy/char-rnn/"
    "6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e/data/tinyshakespeare/input.txt",
    "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed",
)


@dataclass(frozen=True)
class Corpus:
    """A text whose last tenth is for testing. The last tenth of the rest is for development."""

    name: str
    text: str

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def train(self) -> str:
        return self.text[: self._dev_start]

    @property
    def dev(self) -> str:
        return self.text[self._dev_start : self._test_start]

    @property
    def test(self) -> str:
        return self.text[self._test_start :]

    @property
    def _test_start(self) -> int:
        return len(self.text) * 9 // 10

    @property
    def _dev_start(self) -> int:
        return self._test_start * 9 // 10


def corpus(full: bool = False, path: str | Path | None = None, encoding: str = "utf-8") -> Corpus:
    """The file at `path`, or else Tiny Shakespeare (`full`), or else Python's language reference."""
    if path is not None:
        return Corpus("text", read_text(path, encoding))
    if full:
        return Corpus("tinyshakespeare", _SHAKESPEARE.read().decode())
    from pydoc_data.topics import topics

    # Topics quote each other, which would put test paragraphs into the training split.
    paragraphs = (part.strip("\n") for _, topic in sorted(topics.items()) for part in topic.split("\n\n"))
    unique = {" ".join(paragraph.split()): paragraph for paragraph in paragraphs if paragraph.strip()}
    return Corpus("python-reference", "\n\n".join(unique.values()) + "\n")


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    """A whole file, as `stream_text` gives it."""
    if Path(path).stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_TEXT_BYTES:,} bytes for a text held in memory")
    return "".join(stream_text(path, encoding))


def stream_text(path: str | Path, encoding: str = "utf-8") -> Iterator[str]:
    """A file in pieces, without a byte-order mark and with every line end as a line feed."""
    remedy = "Name its encoding with --encoding, such as utf-16 or cp1252."
    try:
        with Path(path).open(encoding=encoding) as file:
            piece = file.read(1 << 16).removeprefix("\ufeff")
            if not piece:
                raise ValueError(f"{path} is empty")
            while piece:
                if "\0" in piece:  # UTF-16 without a mark is valid UTF-8
                    raise ValueError(f"{path} holds a NUL, so it is not {encoding} text. {remedy}")
                yield piece
                piece = file.read(1 << 16)
    except UnicodeError:
        raise ValueError(f"{path} is not {encoding} text. {remedy}") from None
    except LookupError:
        raise ValueError(f"unknown --encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None

"""What the `generate` commands share."""

import sys
from collections.abc import Callable, Iterable

from harness.reference.igla.sampling import spell
from harness.reference.lm.protocol import Tokenizer
from harness.reports.plain import printable


def print_continuation(
    tokenizer: Tokenizer, prompt: str, after: Callable[[list[int]], Iterable[int]]
) -> None:
    """Print the prompt, and then the tokens that `after` gives for it, as they come."""
    if any("\ud800" <= character <= "\udfff" for character in prompt):
        raise ValueError("--prompt holds bytes that are not text in this terminal's encoding")
    start = [tokenizer.start, *tokenizer.encode(prompt.replace("\r\n", "\n"))]
    show = printable if sys.stdout.isatty() else str
    print(show(prompt), end="")
    for piece in spell(tokenizer, after(start)):
        print(show(piece), end="", flush=True)
    print()

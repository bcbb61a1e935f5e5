"""Teaching a board in bulk, and taking back what it was taught."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

from .learner import Board
from .lexicon import Lexicon
from .polymer import Interaction
from .words import plain


def teach_all(
    board: Board[Lexicon], pairs: Sequence[tuple[str, str]], advance: Callable[[], object] = lambda: None
) -> None:
    """Teach in a fixed shuffled order: files are often grouped by answer, which an online learner suffers."""
    for prompt, answer in Random(0).sample(pairs, len(pairs)):
        board.teach(prompt, answer)
        advance()


def undo(board: Board[Lexicon]) -> Interaction | None:
    """Take back the newest lesson that the sponge still records and that still holds, and return it."""
    for cell, record in board.sponge.newest_first():
        if record.answer and board.weights.taught(record.prompt) == record.answer:
            board.sponge.remove(cell)
            if record.replaced:
                board.weights.update(record.prompt, record.replaced)
            else:
                board.weights.remove(record.prompt)
            if record in board.recent:
                board.recent.remove(record)
            return record
    return None


def same_as(text: str) -> Callable[[str], bool]:
    wanted = plain(text)
    return lambda other: plain(other) == wanted


def containing(text: str) -> Callable[[str], bool]:
    return lambda other: text.casefold() in other.casefold()


def forget(board: Board[Lexicon], matches: Callable[[str], bool]) -> tuple[int, int]:
    """Remove each lesson and record with a text that matches, and count the lessons and the records.

    An answer that a forgotten prompt had, now or earlier, goes too, unless another prompt still has it.
    """

    def any_match(texts: Iterable[str]) -> bool:
        return any(text and matches(text) for text in texts)

    lessons = [lesson for lesson in board.weights if any_match(lesson)]
    for prompt, _ in lessons:
        board.weights.remove(prompt)
    prompts = {plain(prompt) for prompt, _ in lessons}
    records = dict(board.sponge.newest_first())
    cells = {c for c, record in records.items() if any_match(record.texts) or plain(record.prompt) in prompts}
    answers = {answer for _, answer in lessons} | {text for c in cells for text in records[c].texts[1:]}
    orphans = {answer for answer in answers if answer and not board.weights.knows(answer)}
    cells |= {cell for cell, record in records.items() if orphans.intersection(record.texts[1:])}
    for cell in cells:
        board.sponge.remove(cell)
    board.recent.clear()
    return len(lessons), len(cells)


def mentions(board: Board[Lexicon], text: str) -> int:
    """The lessons and records that contain a text."""
    holders = [*board.weights, *(record.texts for _, record in board.sponge.newest_first())]
    return sum(any(map(containing(text), texts)) for texts in holders)

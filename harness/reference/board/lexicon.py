"""The chat's weights: an online multiclass support vector machine over words and pairs of words.

It is kept in dual form. Each lesson votes for its answer and against a few rivals, and a prompt collects
the votes in proportion to its cosine with each lesson. So all that a lesson taught sits in one row, which
can be saved, changed or removed alone, and memory grows with the lessons, not with words times answers.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .features import Features, Index, features
from .words import plain

MAX_LESSONS = 250_000
RIVALS = 4
SOFTNESS = 0.5  # of the margin
# The board says that it does not know unless a guess is above both of these.
LEAST_SCORE = 0.1
LEAST_FAMILIARITY = 0.5

# The first answer numbers stand for silence, which always scores 0. They fill the rivals' places.
_SILENCE = list(range(RIVALS))
_ANSWERS, _VOTES = np.dtype("<i8"), np.dtype("<f8")


class Lesson(NamedTuple):
    """A lesson as it is saved. A removed one keeps only its number."""

    lesson: int
    prompt: str
    answer: str
    features: bytes
    answers: bytes  # the number of its answer, then those of its rivals
    votes: bytes  # for each of those


class Lexicon:
    """A prompt that was taught gets its answer. Any other gets the answer with the most votes."""

    def __init__(self, least_score: float = LEAST_SCORE) -> None:
        self.changed: set[int] = set()
        self._least_score = least_score
        self._index = Index()
        self._prompts: list[str] = []  # by lesson; empty once removed
        self._size = 0
        self._answers = np.zeros((0, 1 + RIVALS), _ANSWERS)  # by lesson
        self._votes = np.zeros((0, 1 + RIVALS), _VOTES)  # by lesson, already divided by its length
        self._numbers: dict[str, int] = {}
        self._texts = [""] * RIVALS  # by answer
        self._uses = np.zeros(RIVALS, np.int64)  # by answer: the lessons that teach it

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Each prompt with its answer, oldest first."""
        return ((prompt, self._answer(lesson)) for lesson, prompt in enumerate(self._prompts) if prompt)

    def knows(self, answer: str) -> bool:
        return answer in self._numbers

    def taught(self, prompt: str) -> str:
        lesson = self._find(features(prompt))
        return "" if lesson is None else self._answer(lesson)

    def reply(self, prompt: str) -> str:
        if answer := self.taught(prompt):
            return answer
        found = features(prompt)
        leaders, scores, _ = self._rank(found)
        if scores[0] > self._least_score and self._index.familiarity(found) > LEAST_FAMILIARITY:
            return self._texts[leaders[0]]
        return ""

    def update(self, prompt: str, answer: str, step: float = 1) -> None:
        """Teach a prompt its answer. The margin sets the size of the change, so `step` is not used."""
        found = features(prompt)
        lesson = self._find(found)
        if lesson is None:
            if self._size >= MAX_LESSONS:
                raise ValueError(f"the board is full: it holds at most {MAX_LESSONS:,} prompts")
            lesson = len(self._prompts)
            self._make_room(lesson + 1, 0)
            self._index.add(lesson, found)
        else:
            self._release(lesson)
        self._hold(lesson, prompt, answer, self._numbers.get(answer, len(self._texts)))
        self._fit(lesson, found)

    def replay(self, prompt: str, answer: str, step: float = 1) -> None:
        """Fit a lesson again, unless its answer has changed since."""
        found = features(prompt)
        lesson = self._find(found)
        if lesson is not None and self._answer(lesson) == answer:
            self._fit(lesson, found)

    def remove(self, prompt: str) -> None:
        lesson = self._find(features(prompt))
        if lesson is not None:
            self._remove(lesson)
            self.changed.add(lesson)

    def erase(self, answer: str) -> None:
        for prompt in [prompt for prompt, taught in self if taught == answer]:
            self.remove(prompt)

    def saved(self, lesson: int) -> Lesson:
        if not (prompt := self._prompts[lesson]):
            return Lesson(lesson, "", "", b"", b"", b"")
        ballot = self._answers[lesson].tobytes(), self._votes[lesson].tobytes()
        return Lesson(lesson, prompt, self._answer(lesson), features(prompt).packed(), *ballot)

    def restore(self, saved: Sequence[Lesson]) -> None:
        """Take in saved lessons, in rising order: all of them, or those that another process changed."""
        self._make_room(saved[-1].lesson + 1, 0)
        kept = [each for each in saved if each.prompt]
        new = [each for each in kept if not self._prompts[each.lesson]]
        for each in saved:
            if self._prompts[each.lesson]:
                (self._release if each.prompt else self._remove)(each.lesson)
        self._index.add_packed([each.lesson for each in new], [each.features for each in new])
        lessons = [each.lesson for each in kept]
        answers = np.frombuffer(b"".join(each.answers for each in kept), _ANSWERS).reshape(-1, 1 + RIVALS)
        self._make_room(0, int(answers.max(initial=0)) + 1)
        for each, number in zip(kept, answers[:, 0].tolist(), strict=True):
            self._hold(each.lesson, each.prompt, each.answer, number)
        self._answers[lessons] = answers
        self._votes[lessons] = np.frombuffer(b"".join(e.votes for e in kept), _VOTES).reshape(answers.shape)

    def _answer(self, lesson: int) -> str:
        text: str = self._texts[self._answers[lesson, 0]]
        return text

    def _find(self, found: Features) -> int | None:
        same = (n for n in self._index.alike(found) if plain(self._prompts[n]) == found.plain)
        return next(same, None)

    def _rank(self, found: Features, first: int | None = None) -> tuple[list[int], list[float], float]:
        """The leading answers, after `first` if it is given, with their scores and the prompt's length."""
        products, length = self._index.search(found, self._size)
        near = (products > 0).nonzero()[0]
        votes = self._votes.take(near, axis=0) * products[near, None]
        totals = np.bincount(self._answers.take(near, axis=0).ravel(), votes.ravel(), len(self._texts))
        # Silence and forgotten answers get only votes against them, so they are never among these.
        leaders = (totals > 0).nonzero()[0]
        if len(leaders) > 2 * RIVALS:
            leaders = leaders[totals[leaders] >= np.partition(totals[leaders], -2 * RIVALS)[-2 * RIVALS]]
        ranked = leaders[np.argsort(-totals[leaders], kind="stable")[: RIVALS + 1]].tolist()
        ranked = ranked if first is None else [first, *(n for n in ranked if n != first)]
        scores = [float(totals[number]) / length for number in ranked]
        return (ranked + _SILENCE)[: RIVALS + 1], (scores + [0.0] * RIVALS)[: RIVALS + 1], length

    def _fit(self, lesson: int, found: Features) -> None:
        """Set the lesson's votes to the least that put its answer a margin of 1 ahead of its rivals.

        This is one step of coordinate ascent on the dual of Crammer and Singer's machine.
        """
        self._votes[lesson] = 0
        answers, (own, *rivals), length = self._rank(found, int(self._answers[lesson, 0]))
        gaps = [1 + rival - own for rival in rivals]
        total = max(0, *(gap / (1 + n * (1 + SOFTNESS)) for n, gap in enumerate(accumulate(gaps), 1)))
        against = [min(0, total * (1 + SOFTNESS) - gap) for gap in gaps]
        self._answers[lesson] = answers
        self._votes[lesson] = [vote / length for vote in (total, *against)]
        self.changed.add(lesson)

    def _hold(self, lesson: int, prompt: str, answer: str, number: int) -> None:
        self._make_room(0, number + 1)
        self._prompts[lesson], self._texts[number], self._numbers[answer] = prompt, answer, number
        self._answers[lesson, 0] = number
        self._uses[number] += 1
        self._size += 1

    def _release(self, lesson: int) -> None:
        number = self._answers[lesson, 0]
        self._size -= 1
        self._uses[number] -= 1
        if not self._uses[number]:
            del self._numbers[self._texts[number]]
            self._texts[number] = ""

    def _remove(self, lesson: int) -> None:
        self._release(lesson)
        self._index.remove(lesson, features(self._prompts[lesson]))
        self._prompts[lesson] = ""
        self._votes[lesson] = 0

    def _make_room(self, lessons: int, answers: int) -> None:
        if lessons > len(self._prompts):
            self._prompts += [""] * (lessons - len(self._prompts))
            self._answers, self._votes = _grown(self._answers, lessons), _grown(self._votes, lessons)
        if answers > len(self._texts):
            self._texts += [""] * (answers - len(self._texts))
            self._uses = _grown(self._uses, answers)


def _grown[T: np.generic](array: NDArray[T], rows: int) -> NDArray[T]:
    if rows <= len(array):
        return array
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])

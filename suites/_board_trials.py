"""Teaching learners the run's dialogue, and scoring them on prompts that they have not seen."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import Protocol

import numpy as np

from harness import Curve, Table, artifact, settings, uses_data
from harness.reference.board import rivals
from harness.reference.board.codes import LINEAR, SOFTMAX, Codes, Reading, Vector
from harness.reference.board.learner import CHAT, Board, chat_board
from harness.reference.board.lexicon import LEAST_SCORE, Lexicon
from harness.reference.board.rules import PROPOSED, RATE, TAU, THRESHOLD, Rule
from harness.reference.data.dialogue import Dialogue, dialogue

Pair = tuple[str, str]

# The proposal's two milestones, in interactions. The quick profile's stream ends before the second.
PARITY, MASTERY = 618, 6180


class Learner(Protocol):
    def reply(self, prompt: str) -> str: ...
    def teach(self, prompt: str, answer: str) -> None: ...


Maker = Callable[[int], Learner]


def data() -> Dialogue:
    found = dialogue(settings().profile == "full")
    uses_data(found.name, found.sha256)
    return found


def answers() -> list[str]:
    return sorted({answer for _, answer in data().train})


def proposed(seed: int, rule: Rule = PROPOSED, reading: Reading = SOFTMAX) -> Board[Codes]:
    return Board(Codes(seed, reading), rule, seed)


PROPOSAL = "board as proposed"
BOARDS: dict[str, Maker] = {
    PROPOSAL: proposed,
    "board with linear errors": partial(proposed, reading=LINEAR),
    "chat's default": chat_board,
}


def accuracy(learner: Learner, pairs: Sequence[Pair]) -> float:
    """In percent. "I don't know" counts as wrong."""
    return 100 * sum(learner.reply(prompt) == answer for prompt, answer in pairs) / len(pairs)


def taught(learner: Learner, pairs: Iterable[Pair]) -> Learner:
    for prompt, answer in pairs:
        learner.teach(prompt, answer)
    return learner


def score(learner: Learner, seed: int, interactions: int = MASTERY) -> float:
    """Test accuracy after the start of the seed's stream."""
    return accuracy(taught(learner, data().stream(seed)[:interactions]), data().test)


def validated(learner: Learner, interactions: int = MASTERY) -> float:
    return accuracy(taught(learner, data().stream(0)[:interactions]), data().validation)


@artifact
def rule_score(seed: int, rule: Rule = PROPOSED, reading: Reading = SOFTMAX) -> float:
    return score(proposed(seed, rule, reading), seed)


def readings() -> Table:
    """What the board's prediction and input length were chosen from, at the golden constants."""
    tried = [Reading(True, length) for length in (1, SOFTMAX.length, 2, 2**1.5)]
    tried += [Reading(False, length) for length in (1 / 16, LINEAR.length, 1 / 4, 1)]
    rows = [
        ["softmax" if each.softmax else "linear", each.length, validated(proposed(0, reading=each))]
        for each in tried
    ]
    return Table(["errors", "length of x", "validation accuracy, %"], rows)


@artifact
def rival_settings() -> tuple[float, float]:
    """Naive Bayes's smoothing and online softmax's rate, chosen on the validation split."""
    smoothing = max((0.03, 0.1, 0.3, 1.0), key=lambda v: validated(rivals.NaiveBayes(answers(), v)))
    return smoothing, max((0.1, 0.3, 0.6, 1.0), key=lambda v: validated(rivals.OnlineSoftmax(answers(), v)))


def rival_makers() -> dict[str, Maker]:
    known, (smoothing, rate) = answers(), rival_settings()
    return {
        "naive Bayes": lambda _: rivals.NaiveBayes(known, smoothing),
        "online softmax": lambda _: rivals.OnlineSoftmax(known, rate),
        "exact-match memory": lambda _: rivals.ExactMatch(),
        "majority answer": lambda _: rivals.Majority(),
    }


@artifact
def learning_curves(seed: int) -> Curve:
    stream, test = data().stream(seed), data().test
    stops = [stop for stop in (0, 62, 200, PARITY, 2000, MASTERY) if stop < len(stream)] + [len(stream)]
    series = {}
    for name, make in (BOARDS | rival_makers()).items():
        learner = make(seed)
        series[name] = [(end, accuracy(taught(learner, stream[at:end]), test)) for at, end in pairwise(stops)]
    return Curve("interactions", "test accuracy, %", series)


@artifact
def sweep() -> dict[Rule, float]:
    """Validation accuracy for each rate and each threshold, at each time constant, around the proposal's."""
    changed = [Rule(rate=rate) for rate in (RATE / 2, RATE, 2 * RATE)]
    changed += [Rule(threshold=threshold) for threshold in (THRESHOLD**2, THRESHOLD**0.5)]
    rules = [replace(rule, tau=tau) for rule, tau in product(changed, (TAU, 10 * TAU, 100 * TAU))]
    return {rule: validated(proposed(0, rule)) for rule in rules}


def chat_settings() -> Table:
    """What the chat's default was chosen from. It never sees the test split."""
    boards: dict[str, Learner] = {name: make(0) for name, make in BOARDS.items()}
    boards |= {
        "codes, uniform replay": proposed(0, Rule(tau=math.inf)),
        "chat, without replay": Board(Lexicon(), replace(CHAT, replays=0)),
        "chat, with τ = 6.18": Board(Lexicon(), PROPOSED),
        "chat, guessing less": Board(Lexicon(least_score=2 * LEAST_SCORE), CHAT),
    }
    found, rows = data(), []
    for name, board in boards.items():
        early = validated(board, PARITY)
        late = accuracy(taught(board, found.stream(0)[PARITY:]), found.validation)
        rows.append([name, early, late, accuracy(board, [(prompt, "") for prompt in found.unanswerable])])
    return Table(["configuration", "after 618, %", "after one pass, %", "out of scope, declined, %"], rows)


@artifact
def embeddings() -> dict[str, Vector]:
    found = data()
    prompts = [prompt for prompt, _ in (*found.train, *found.validation, *found.test)]
    return dict(zip(prompts, rivals.embed(prompts), strict=True))


def pretrained_score(seed: int) -> float:
    """Test accuracy of nearest neighbours over the encoder. Their number is chosen on validation."""
    vectors, lessons = embeddings(), data().stream(seed)[:MASTERY]

    def right(pairs: Sequence[Pair], neighbours: int) -> float:
        known, asked = (np.array([vectors[prompt] for prompt, _ in each]) for each in (lessons, pairs))
        replies = rivals.nearest_answers(known, [answer for _, answer in lessons], asked, neighbours)
        return 100 * sum(r == answer for r, (_, answer) in zip(replies, pairs, strict=True)) / len(pairs)

    return right(data().test, max((1, 5, 10), key=partial(right, data().validation)))

"""Conversations staged to try one promise each: relearning, forgetting, and users who disagree."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import cycle
from random import Random
from statistics import fmean
from typing import NamedTuple

from harness import Curve, artifact, require
from harness.reference.board.codes import SOFTMAX, Codes, Reading
from harness.reference.board.learner import Board
from harness.reference.board.polymer import Interaction
from harness.reference.board.rules import Factors, Feedback, Rule

from ._board_trials import (
    BOARDS,
    MASTERY,
    PARITY,
    Learner,
    Maker,
    Pair,
    accuracy,
    answers,
    data,
    proposed,
    rival_makers,
    taught,
)

CHANGED = 20  # answers that are changed, each on its own copy of the board
GROUP = 6  # reinforced every second turn, each returns within the 12 turns that a record lasts
PHRASINGS = 20  # for each of those answers, so that it is known before it can be forgotten
DOMAIN = 10  # answers on which two users disagree
DECAYING = Rule(answers_decay=True)


def about(pairs: Sequence[Pair], chosen: Sequence[str]) -> list[Pair]:
    return [pair for pair in pairs if pair[1] in chosen]


def lifetime(rule: Rule, seed: int = 0) -> int:
    """The later interactions that the first one's record survives, up to 6,180."""
    board, (first, *later) = proposed(seed, rule), data().stream(seed)[:MASTERY]
    board.teach(*first)
    record: Interaction = board.sponge[0]
    for survived, pair in enumerate(later):
        board.teach(*pair)
        if (0, record) not in board.sponge.newest_first():
            return survived
    return len(later)


class Relearning(NamedTuple):
    """Means over the changed answers."""

    corrections: float  # until most unseen paraphrases get the new answer
    same_prompt: float  # until one prompt, corrected again and again, gets it
    harm: float  # points of accuracy lost on the other answers


def relearning(seed: int, factors: Sequence[float], reading: Reading = SOFTMAX) -> list[Relearning]:
    """Teach a board, then change answers that it knows, with corrections at each of `factors`."""
    stream, test = data().stream(seed), data().test
    board = proposed(seed, reading=reading)
    taught(board, stream[:MASTERY])
    known = [answer for answer in answers() if accuracy(board, about(test, [answer])) > 50]
    require(known, "the board learned no answer, so none can be changed")
    chosen = Random(seed).sample(known, min(CHANGED, len(known)))
    others = Random(seed).sample(test, 200)
    found = []
    for factor in factors:
        board.rule = replace(board.rule, factors=Factors(factor, 1, 1))
        changes = [_change(board, old, stream, others) for old in chosen]
        found.append(Relearning(*map(fmean, zip(*changes, strict=True))))
    return found


def _change(board: Board[Codes], old: str, stream: Sequence[Pair], others: Sequence[Pair]) -> Relearning:
    def corrections(copy: Board[Codes], prompts: Sequence[str], asked: Sequence[str]) -> int:
        count = 0
        for prompt in prompts:
            if accuracy(copy, [(each, new) for each in asked]) > 50:
                break
            count += copy.reply(prompt) != new
            copy.teach(prompt, new)
        return count

    def copied() -> Board[Codes]:
        # A word's code depends only on the seed, so the copies need not repeat the arrays.
        return deepcopy(board, {id(code): code for code in board.weights.vocabulary.codes.values()})

    new, changed = f"not {old}", copied()
    prompts, paraphrases = ([prompt for prompt, _ in about(each, [old])] for each in (stream, data().test))
    needed = corrections(changed, prompts, paraphrases)
    one = max(prompts, key=lambda prompt: board.reply(prompt) == old)
    unchanged = [pair for pair in others if pair[1] != old]
    harm = accuracy(board, unchanged) - accuracy(changed, unchanged)
    return Relearning(needed, corrections(copied(), [one] * len(prompts), [one]), harm)


def recall(learner: Learner, seed: int, reinforce: bool = True) -> dict[int, tuple[float, float]]:
    """Accuracy on a reinforced and an unreinforced group of answers, by the time since both were taught.

    Every second interaction repeats a prompt of the first group. The rest teach other answers.
    """
    stream, chosen = data().stream(seed), Random(seed).sample(answers(), 2 * GROUP)
    groups = chosen[:GROUP], chosen[GROUP:]
    lessons = [
        pair for turn in zip(*(about(stream, [a])[:PHRASINGS] for a in chosen), strict=True) for pair in turn
    ]
    taught(learner, lessons)
    repeated, other = cycle(about(lessons, groups[0])), (pair for pair in stream if pair[1] not in chosen)
    kept, dropped = (about(data().test, group) for group in groups)
    found = {}
    for time in range(2 * PARITY + 1):
        if time in (0, 20, 62, 200, PARITY, 2 * PARITY):
            found[time] = accuracy(learner, kept), accuracy(learner, dropped)
        learner.teach(*next(repeated if reinforce and time % 2 else other))
    return found


@artifact
def forgetting_curves(seed: int) -> dict[str, Curve]:
    makers = BOARDS | {"board whose answers decay": partial(proposed, rule=DECAYING)} | rival_makers()
    found = {name: recall(make(seed), seed) for name, make in makers.items()}
    return {
        f"{group} answers": Curve(
            "interactions since teaching",
            "recall, %",
            {name: [(time, both[place]) for time, both in curve.items()] for name, curve in found.items()},
        )
        for place, group in enumerate(("reinforced", "unreinforced"))
    }


def two_users(make: Maker, seed: int, shared: bool = False) -> float:
    """Mean accuracy for two users who teach the same prompts and never agree on the answer."""
    chosen = Random(seed).sample(answers(), DOMAIN)
    views = [dict(zip(chosen, chosen[turn:] + chosen[:turn], strict=True)) for turn in (0, 1)]
    boards = [make(seed)] * 2 if shared else [make(seed), make(seed)]
    users = list(zip(boards, views, strict=True))
    for prompt, answer in about(data().stream(seed), chosen)[:PARITY]:
        for board, view in users:
            board.teach(prompt, view[answer])
    test = about(data().test, chosen)
    return fmean(
        accuracy(board, [(prompt, view[answer]) for prompt, answer in test]) for board, view in users
    )


def step_taken(factors: Factors, feedback: Feedback) -> float:
    """How far one interaction moves the weights of a blank board."""
    board = proposed(0, Rule(factors=factors, replays=0))
    board.learn("a prompt", "", feedback, "an answer")
    return float((board.weights.matrix**2).sum() ** 0.5)

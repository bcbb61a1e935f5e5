"""The board: weights, a short-term buffer and a sponge, stepped one interaction at a time."""

import math
from collections import deque
from random import Random
from typing import Protocol

from .lexicon import Lexicon
from .polymer import Interaction
from .rules import PROPOSED, SHORT_TERM, Feedback, Rule
from .sponge import Sponge

# Chosen on CLINC150's validation split. Records do not weaken, so replay is uniform.
CHAT = Rule(tau=math.inf)


class Weights(Protocol):
    """What a board learns into. Empty text stands for no answer."""

    def reply(self, prompt: str) -> str: ...
    def taught(self, prompt: str) -> str: ...
    def update(self, prompt: str, answer: str, step: float) -> None: ...
    def replay(self, prompt: str, answer: str, step: float) -> None: ...
    def erase(self, answer: str) -> None: ...


class Board[W: Weights]:
    def __init__(self, weights: W, rule: Rule = PROPOSED, seed: int = 0) -> None:
        self.weights, self.rule, self.seed = weights, rule, seed
        self.clock = 0
        self.recent: deque[Interaction] = deque(maxlen=SHORT_TERM)
        self.sponge = Sponge(rule)

    def reply(self, prompt: str) -> str:
        """The answer, or empty text. It changes nothing and takes no time."""
        return self.weights.reply(prompt)

    def ask(self, prompt: str) -> str:
        """An interaction that teaches nothing: silence does not show that a reply was right."""
        reply = self.reply(prompt)
        self._record(Interaction(prompt, reply))
        self._prune()
        return reply

    def teach(self, prompt: str, answer: str) -> None:
        """An interaction with a user who corrects a wrong reply and accepts a right one."""
        reply = self.reply(prompt)
        self.learn(prompt, reply, Feedback.NEUTRAL if reply == answer else Feedback.CORRECTION, answer)

    def learn(self, prompt: str, reply: str, feedback: Feedback, answer: str) -> None:
        replaced = self.weights.taught(prompt)
        self.weights.update(prompt, answer, self.rule.step(feedback))
        self._record(Interaction(prompt, reply, feedback, answer, replaced))
        # Seeded by the clock, so that a board that was saved and loaded goes on as one that was not.
        for past in self.sponge.replay(self.clock, Random(self.seed << 40 | self.clock)):
            self.weights.replay(past.prompt, past.answer, self.rule.step(past.feedback))
        self._prune()

    def _record(self, interaction: Interaction) -> None:
        self.clock += 1
        self.recent.append(interaction)
        self.sponge.write(interaction, self.clock)

    def _prune(self) -> None:
        pruned = self.sponge.prune(self.clock)
        if pruned and self.rule.answers_decay:
            remembered = {record.answer for _, record in self.sponge.newest_first()}
            for answer in {record.answer for record in pruned} - remembered:
                self.weights.erase(answer)


def chat_board(seed: int = 0) -> Board[Lexicon]:
    """A blank board in the chat's configuration."""
    return Board(Lexicon(), CHAT, seed)

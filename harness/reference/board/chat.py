"""A conversation with a stored board: one reply for each line."""

import re
from collections.abc import Callable
from pathlib import Path

from . import editing
from .feedback import Remark, remark
from .lesson_files import write_lessons
from .rules import Feedback
from .sponge import CELLS, address
from .store import Store
from .words import check

UNKNOWN = "I don't know."
HOW_TO_CORRECT = 'Say "No, the correct answer is ..."'
HELP = (
    f'Ask anything. {HOW_TO_CORRECT} to correct a reply, or "Yes" to confirm it. Commands: /undo, '
    "/forget [TEXT | --containing TEXT | --all], /inspect [TEXT], /export FILE, /ask TEXT, /help, /quit."
)
_SHOWN = 5


class Chat:
    """Whatever a reply acknowledges is on disk before the reply is returned."""

    def __init__(self, store: Store) -> None:
        self.ended = False
        self._store = store
        self._asked = False  # whether the last reply asked for the right answer
        self._commands: dict[str, Callable[[str], str]] = {
            "ask": self._ask,
            "exit": self._quit,
            "export": self._export,
            "forget": self._forget,
            "help": lambda _: HELP,
            "inspect": self._inspect,
            "quit": self._quit,
            "undo": self._undo,
        }

    def respond(self, line: str) -> str:
        """The reply. Only trouble with the store raises, as OSError."""
        asked, self._asked = self._asked, False
        try:
            check(line, "line")
            if command := re.fullmatch(r"\s*/([a-zA-Z]+)(?:\s(.*))?", line, re.DOTALL):
                if command[1].lower() not in self._commands:
                    raise ValueError(f"there is no command /{command[1]}; see /help")
                return self._commands[command[1].lower()](_unquoted(command[2] or ""))
            return self._talk(line.strip(), asked)
        except ValueError as error:
            if line.strip():
                # A correction meant for the refused line must not land on the prompt before it.
                self._store.read().recent.clear()
            return f"Not taken: {error}."

    def _talk(self, line: str, asked: bool) -> str:
        board = self._store.read()
        last = board.recent[-1] if board.recent else None
        prompt, reply = (last.prompt, last.answer or last.reply) if last else ("", "")
        said = remark(line, reply, prompt)
        # A board may have been taught what to say to "thanks" or "no".
        if not (said and said.answer) and board.weights.taught(line):
            return self._ask(line)
        # Straight after a bare "No", "Lima" and "It's Lima" are answers.
        if said is None and asked and (meant := remark(f"No, {line}", reply, prompt)) and meant.answer:
            said = meant
        if said is None:
            return self._ask(line)
        if not prompt:
            verb = "confirm" if said.feedback is Feedback.PRAISE else "correct"
            return f"There is nothing to {verb}: ask something first."
        return self._learn(prompt, reply, said)

    def _learn(self, prompt: str, reply: str, said: Remark) -> str:
        praised = said.feedback is Feedback.PRAISE
        answer = reply if praised else said.answer
        if not answer:
            self._asked = not praised
            state = "I gave no answer to confirm." if praised else "Nothing has changed yet."
            return f"{state} {HOW_TO_CORRECT}"
        with self._store.changing() as board:
            board.learn(prompt, reply, said.feedback, answer)
        return f"{'Confirmed' if praised else 'Learned'}: {_lesson(prompt, answer)}"

    def _ask(self, prompt: str) -> str:
        check(prompt, "prompt")
        with self._store.changing() as board:
            return board.ask(prompt) or UNKNOWN

    def _undo(self, argument: str) -> str:
        if argument:
            raise ValueError("/undo takes no text; to remove one lesson, use /forget TEXT")
        with self._store.changing() as board:
            undone = editing.undo(board)
        if undone is None:
            return "There is nothing to undo."
        if undone.replaced:
            return f"Undone. Back to: {_lesson(undone.prompt, undone.replaced)}"
        return f'Undone. "{undone.prompt}" has no taught answer.'

    def _forget(self, text: str) -> str:
        option, _, part = text.partition(" ")
        if text == "--all":
            matches, text = editing.containing(""), ""
        elif option == "--containing":
            text = _unquoted(part)
            check(text, "text to forget")
            matches = editing.containing(text)
        elif text or (recent := self._store.read().recent):
            matches = editing.same_as(text or recent[-1].prompt)
        else:
            return "There is no last prompt to forget. Say /forget TEXT."
        with self._store.changing() as board:
            lessons, records = editing.forget(board, matches)
        # Even if nothing matched: an undone lesson, or a forgetting that was cut short, leaves old bytes.
        self._store.scrub()
        reply = f"Forgot {counted(lessons, 'lesson')} and {counted(records, 'record')}."
        if text and (left := editing.mentions(board, text)):
            reply += f" The text is still part of {left:,} more; /forget --containing TEXT removes those."
        return reply

    def _inspect(self, text: str) -> str:
        board = self._store.read()
        if not text:
            recent = ", ".join(f'"{record.prompt}"' for record in board.recent) or "empty"
            return (
                f"{self._store.user}: {counted(len(board.weights), 'lesson')}, "
                f"{counted(board.clock, 'interaction')}, {len(board.sponge):,} of {CELLS:,} cells in use. "
                f"Short-term memory: {recent}."
            )
        tests = editing.containing(text), editing.same_as(text)
        found = [pair for pair in board.weights if any(map(tests[0], pair)) or tests[1](pair[0])]
        found.sort(key=lambda pair: not tests[1](pair[0]))
        places = {r.prompt: f" (cell {address(cell)})" for cell, r in [*board.sponge.newest_first()][::-1]}
        shown = [_lesson(prompt, answer) + places.get(prompt, "") for prompt, answer in found[:_SHOWN]]
        more = ["..."] * (len(found) > _SHOWN)
        return " | ".join([f"Found {counted(len(found), 'lesson')}.", *shown, *more])

    def _export(self, name: str) -> str:
        if not name:
            raise ValueError("/export needs a file name, such as lessons.jsonl")
        lessons = list(self._store.read().weights)
        try:
            write_lessons(Path(name).expanduser(), lessons)
        except (OSError, RuntimeError) as error:  # the second is an unknown ~user
            raise ValueError(f"cannot write {name}: {getattr(error, 'strerror', error)}") from None
        return f"Exported {counted(len(lessons), 'lesson')} to {name}"

    def _quit(self, _: str) -> str:
        self.ended = True
        return "Goodbye."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""(["'])((?:(?!\1).)+)\1""", text.strip())
    return quoted[2] if quoted else text.strip()


def _lesson(prompt: str, answer: str) -> str:
    return f'"{prompt}" -> {answer}'

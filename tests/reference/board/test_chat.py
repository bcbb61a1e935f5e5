import json
import sqlite3
from contextlib import ExitStack, closing
from random import Random

import pytest

from harness.reference.board import polymer, store
from harness.reference.board.chat import UNKNOWN, Chat
from harness.reference.board.editing import teach_all
from harness.reference.board.polymer import Interaction
from harness.reference.board.store import Store
from harness.reference.data.dialogue import dialogue

FRANCE = "What is the capital of France?"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store" / "board.sqlite"


@pytest.fixture
def opened(path):
    with ExitStack() as stack:
        yield lambda user="ann", file=path: stack.enter_context(closing(Store(file, user)))


def say(chat, *lines):
    return [chat.respond(line) for line in lines][-1]


def teach(chat, prompt, answer):
    assert say(chat, prompt, f"No, the correct answer is {answer}").startswith("Learned")


def on_disk(path, text):
    """Whether any of the store's files holds the text, plainly or as a polymer."""
    content = b"".join(file.read_bytes() for file in path.parent.iterdir())
    return text.encode() in content or polymer.fold(Interaction(text, ""))[3:-9].encode() in content


def test_feedback_needs_something_before_it(opened):
    chat = Chat(opened())
    assert "nothing to correct" in say(chat, "No, the correct answer is Paris")
    assert "nothing to confirm" in say(chat, "Yes")
    assert "no answer to confirm" in say(chat, FRANCE, "Yes")
    assert "Nothing has changed" in say(chat, "No")
    assert "empty" in say(chat, "  ")
    assert say(chat, "The answer is Paris", FRANCE) == "Paris"


@pytest.mark.parametrize(
    ("line", "cause"), [("x" * 10_001, "too long"), ("\udcff", "UTF-8"), ("/x", "/help")]
)
def test_a_correction_after_a_refused_line_does_not_land_on_an_earlier_prompt(opened, line, cause):
    chat = Chat(opened())
    teach(chat, FRANCE, "Paris")
    assert cause in say(chat, line)
    assert "nothing to correct" in say(chat, "No, it's Lima")
    assert say(chat, FRANCE) == "Paris"


@pytest.mark.parametrize("again", ["No, the correct answer is Paris", "It's Paris", "Paris"])
def test_a_correction_that_is_not_understood_can_be_given_again(opened, again):
    chat = Chat(opened())
    assert "Nothing has changed" in say(chat, FRANCE, "No, everyone knows it to be Paris")
    assert say(chat, again) == f'Learned: "{FRANCE}" -> Paris'
    assert say(chat, "Lyon") == UNKNOWN


def test_a_new_question_is_not_taken_for_what_is_right(opened):
    chat = Chat(opened())
    assert say(chat, FRANCE, "No", "how old is the moon") == say(chat, "Paris") == UNKNOWN
    assert not opened().read().weights


def test_a_command_may_quote_its_text(opened, tmp_path):
    chat = Chat(opened())
    teach(chat, FRANCE, "Paris")
    assert say(chat, '/inspect "Paris"').startswith("Found 1")
    assert say(chat, f"/export '{tmp_path}/my lessons.jsonl'") and (tmp_path / "my lessons.jsonl").exists()
    assert say(chat, '/forget --containing "of France"').startswith("Forgot 1 lesson")


def test_praise_turns_a_guess_into_a_lesson(opened):
    chat = Chat(opened())
    teach(chat, FRANCE, "Paris")
    assert say(chat, "Tell me the capital of France", "Well done!").startswith("Confirmed")
    assert opened().read().weights.taught("tell me the capital of france") == "Paris"


def test_a_line_that_looks_like_feedback_can_be_a_prompt(opened):
    chat = Chat(opened())
    teach(chat, "/ask Thanks!", "You are welcome")
    assert say(chat, FRANCE, "thanks") == "You are welcome"


def test_undo_walks_back_through_lessons_across_restarts(opened):
    chat = Chat(opened())
    teach(chat, FRANCE, "Paris")
    teach(chat, FRANCE, "Lyon")
    assert say(chat, "/undo", "No, it's Nice", FRANCE) == "Nice"
    later = Chat(opened())
    assert [say(later, "/undo", FRANCE) for _ in range(2)] == ["Paris", UNKNOWN]
    assert "nothing to undo" in say(later, "/undo")
    assert say(chat, FRANCE) == UNKNOWN


@pytest.mark.parametrize(
    "command", ["/forget", "/forget what is my ZEBRAWORD", "/forget --containing zebra", "/forget --all"]
)
def test_forgetting_removes_the_text_from_every_file(opened, path, command):
    chat, idle = Chat(opened()), Chat(opened())
    lessons = dialogue().stream(0)
    opened().change_at_length(lambda board: teach_all(board, lessons[:60]))
    secrets = ["first-hunter2", "second-hunter3"]
    for secret in secrets:
        teach(chat, "What is my zebraword?", secret)
        assert say(idle, "what is my zebraword again") == secret
    opened().change_at_length(lambda board: teach_all(board, lessons[60:120]))
    assert all(on_disk(path, text) for text in ("zebraword", *secrets))
    assert say(chat, "What is my zebraword?", command).startswith("Forgot")
    assert not any(on_disk(path, text) for text in ("zebraword", *secrets))
    assert say(idle, "What is my zebraword?") not in secrets
    assert (say(idle, lessons[0][0]) == lessons[0][1]) == (command != "/forget --all")


def test_forgetting_an_answer_keeps_the_lesson_that_replaced_it(opened, path):
    chat = Chat(opened())
    teach(chat, FRANCE, "Marseille")
    teach(chat, FRANCE, "Paris")
    teach(chat, "Which port is largest?", "The port of Marseille")
    assert "--containing" in say(chat, "/forget marseille")
    say(chat, "/forget --containing marseille")
    assert not on_disk(path, "Marseille")
    assert say(chat, FRANCE) == "Paris"


def test_users_see_and_change_only_their_own_board(opened, tmp_path):
    ann, bob = Chat(opened("ann")), Chat(opened("ann' OR '1'='1"))
    teach(ann, FRANCE, "Paris")
    assert say(bob, FRANCE) == UNKNOWN
    assert "Found 0" in say(bob, "/inspect Paris")
    assert "0 lessons" in say(bob, f"/export {tmp_path / 'bob.jsonl'}")
    teach(bob, FRANCE, "Vichy")
    say(bob, "/undo", "/undo", "/forget --all")
    assert say(ann, FRANCE) == "Paris"


def test_inspect_and_export(opened, tmp_path):
    chat, file = Chat(opened()), tmp_path / "my lessons.jsonl"
    teach(chat, FRANCE, "Paris 🗼")
    assert "1 lesson, 2 interactions, 2 of 8,000 cells" in say(chat, "/inspect")
    assert f'"{FRANCE}" -> Paris 🗼 (cell (0, 0, 1))' in say(chat, "/inspect france")
    assert say(chat, f"/export {file}").startswith("Exported 1")
    assert "exists" in say(chat, "/forget --all", f"/export {file}")
    assert json.loads(file.read_text("utf-8")) == {"prompt": FRANCE, "answer": "Paris 🗼"}
    assert "cannot write" in say(chat, f"/export {tmp_path / 'missing' / 'a.jsonl'}")


def test_interleaved_and_restarted_chats_match_one_unbroken_chat(opened, tmp_path):
    random, facts = Random(0), dialogue()
    lessons = facts.stream(0)[:40]
    alone, several = Chat(opened(file=tmp_path / "alone")), [Chat(opened()) for _ in range(3)]
    for _ in range(200):
        prompt, answer = random.choice(lessons)[0], random.choice(lessons[:12])[1]
        taught = [prompt, f"No, you should have said {answer}"]
        lines = random.choice([taught] * 6 + [["/undo"], [f"/forget {prompt}"], [f"/forget {answer}"]])
        if random.random() < 0.1:
            several[0] = Chat(opened())
        chat = random.choice(several)
        for line in [*lines, random.choice(facts.test)[0]]:
            assert chat.respond(line) == alone.respond(line)


def test_a_failed_change_leaves_nothing_behind(opened):
    board = opened()

    def fail(learner):
        learner.teach(FRANCE, "Paris")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        board.change_at_length(fail)
    with pytest.raises(KeyboardInterrupt), board.changing() as learner:
        fail(learner)
    assert say(Chat(board), FRANCE) == say(Chat(opened()), FRANCE) == UNKNOWN


def test_a_long_change_starts_again_if_a_chat_changed_the_board_meanwhile(opened):
    chat, calls = Chat(opened()), []

    def change(board):
        if not calls:
            teach(chat, FRANCE, "Paris")
        calls.append(board.teach("Who are you?", "A board"))

    opened().change_at_length(change)
    assert dict(opened().read().weights) == {FRANCE: "Paris", "Who are you?": "A board"}


def test_a_locked_store_is_not_called_damaged(opened, path, monkeypatch):
    monkeypatch.setattr(store, "PATIENCE", 0.01)
    with opened().changing(), pytest.raises(OSError, match=r"cannot use the store .* locked"):
        Chat(opened()).respond(FRANCE)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"a shopping list\n" * 20,
        lambda content: content[: len(content) // 2],
        lambda content: content[:4096] + bytes(len(content) - 4096),
        lambda content: content.replace(b"Paris", b"Parts"),
        lambda content: content.replace(b"Paris", b"Par\xffs"),
    ],
)
def test_a_damaged_store_is_named_and_left_as_it_is(path, damage):
    with closing(Store(path, "ann")) as whole:
        teach(Chat(whole), FRANCE, "Paris")
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(OSError, match=r"board\.sqlite is damaged"):
        Store(path, "ann")
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("change", "cause"), [("user_version = 2", "store format 2"), ("application_id = 0", "another program")]
)
def test_other_databases_are_refused(path, change, cause):
    Store(path, "ann").close()
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA {change}")
    with pytest.raises(ValueError, match=cause):
        Store(path, "ann")

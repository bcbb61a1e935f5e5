import os
import pty
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest

HARNESS = Path(sys.executable).with_name("harness")


@pytest.fixture
def command(tmp_path):
    return lambda *words: [HARNESS, "board", *words, "--store", tmp_path / "board.sqlite"]


def chat(command, lines, *options):
    done = subprocess.run(command("chat", *options), input="\n".join(lines).encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().splitlines()


def start(command, tmp_path, name, facts):
    """A chat that is taught numbered facts as fast as it can read them."""
    script = tmp_path / name
    script.write_text("".join(f"what is {name} {n}\nNo, it's {name}={n}\n" for n in range(facts)))
    with script.open() as lines:
        return subprocess.Popen(command("chat"), stdin=lines, stdout=subprocess.PIPE, text=True)


def test_it_learns_and_remembers_for_one_user(command):
    replies = chat(command, ["Capital of Peru?", "No, you should have said Lima.", "capital of peru", "Yes"])
    assert replies[0::2] == ["I don't know.", "Lima"]
    assert chat(command, ["the capital of Peru, please", "/quit", "unread"]) == ["Lima", "Goodbye."]
    assert chat(command, ["Capital of Peru?"], "--user", "other") == ["I don't know."]


def test_text_stays_text_and_each_line_gets_one_line(command):
    texts = ["東京はどこ 🗼", "مرحبا بالعالم", "'); DROP TABLE lessons; --", "[bold]x[/bold] {0} %s \\n"]
    lines = [line for text in texts for line in (text, f"No, the correct answer is {text}", text)]
    assert chat(command, lines)[2::3] == texts
    script = (
        b"\xef\xbb\xbfq\r\nNo, the answer is \x1b[2Ja\rb\0c\xe2\x80\xa8d\nq\n\n\xff\n"
        + b"x" * 99_999
        + b"\nq"
    )
    replies = subprocess.run(command("chat"), input=script, capture_output=True).stdout.decode().splitlines()
    assert replies[2] == replies[6] == r"\x1b[2Ja\rb\x00c\u2028d"
    assert len(replies) == 7
    assert "empty" in replies[3] and "UTF-8" in replies[4] and "too long" in replies[5]


def test_at_a_terminal(command):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command("chat"), stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screens = []
        for keys in ("Ça va?\r", "No, it's Ouii\x7f\r", "ça va\r", "\x04"):
            screen = b""
            while not screen.endswith(b"\n> "):
                screen += os.read(ours, 4096)
            screens.append(screen.decode())
            os.write(ours, keys.encode())
    os.close(ours)
    assert process.returncode == 0
    assert "/undo" in screens[0] and "I don't know." in screens[1] and "\nOui\r\n" in screens[3]


def test_the_chat_imports_no_heavy_library(command):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(command("chat"), input="hi", capture_output=True, text=True, env=environment)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"torch", "numba", "scipy"}


def test_a_killed_chat_loses_nothing_that_it_acknowledged(command, tmp_path):
    random, acknowledged = Random(0), {}
    for name in ("ant", "bee", "cat", "dog", "eel"):
        with start(command, tmp_path, name, 5000) as process:
            output = "".join(process.stdout.readline() for _ in range(random.randrange(2, 200)))
            time.sleep(random.random() / 100)
            process.kill()
            output += process.stdout.read()
        acknowledged |= {f"what is {name} {n}": f"{name}={n}" for n in range(output.count("Learned"))}
    assert len(acknowledged) >= 5
    assert chat(command, acknowledged) == list(acknowledged.values())


def test_chats_that_start_together_on_a_new_store_keep_every_lesson(command, tmp_path):
    processes = [start(command, tmp_path, name, 150) for name in ("ant", "bee", "cat")]
    assert [process.communicate()[0].count("Learned") for process in processes] == [150] * 3
    facts = {f"what is {name} {n}": f"{name}={n}" for name in ("ant", "bee", "cat") for n in range(150)}
    assert chat(command, facts) == list(facts.values())


def test_teach_takes_a_whole_file_or_none_of_it(command, tmp_path):
    file = tmp_path / "lessons.csv"
    file.write_text('prompt;answer\nAddress?;"1 High St\nLeeds"\nPhone?;\n')
    done = subprocess.run(command("teach", file), capture_output=True, text=True)
    assert done.returncode == 2 and "row 3: the answer is empty" in done.stderr
    assert chat(command, ["Address?"]) == ["I don't know."]
    file.write_text(file.read_text().replace("Phone?;", "Phone?;0113"))
    assert "Taught 2" in subprocess.run(command("teach", file), capture_output=True, text=True).stdout
    assert chat(command, ["Address?", "phone"]) == [r"1 High St\nLeeds", "0113"]


def test_a_damaged_store_gets_one_line(command, tmp_path):
    (tmp_path / "board.sqlite").write_text("not a database, but long enough to be taken for one" * 3)
    done = subprocess.run(command("chat"), input="hi", capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "is damaged" in done.stderr

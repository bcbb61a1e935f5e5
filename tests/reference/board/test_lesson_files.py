import pytest

from harness.reference.board.lesson_files import read_lessons, write_lessons

LESSONS = [("Café hours?", "9, or 10; ask"), ("Agent?", "007")]


@pytest.fixture
def read(tmp_path):
    def read(text, name="lessons.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_lessons(tmp_path / name, encoding)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'prompt,answer\nCafé hours?,"9, or 10; ask"\nAgent?,007\n',
        '\ufeffPrompt;ANSWER\r\nCafé hours?;"9, or 10; ask"\r\n;\r\nAgent?;007',
        "Question\tResponse\tNote\rCafé hours?\t9, or 10; ask\tx\rAgent?\t007\r",
        'sep=,\nMy lessons,,\n\n,answer , prompt,\n1, "9, or 10; ask", Café hours? ,\n2,007,Agent?,\n',
        'prompt,answer\nCafé hours?,"9, or 10; ask"\nprompt,answer\nAgent?,007\n',
        '{"prompt": "Café hours?", "answer": "9, or 10; ask"}\r\n\r\n{"Answer": "007", "Prompt": "Agent?"}',
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == (LESSONS, 0)


def test_another_encoding_is_read_when_named(read, tmp_path):
    assert read("prompt,answer\nCafé,oui", encoding="utf-16") == ([("Café", "oui")], 0)
    with pytest.raises(ValueError, match="--encoding"):
        read_lessons(tmp_path / "lessons.csv")


def test_the_last_answer_to_a_prompt_wins_and_numbers_stay_as_written(read):
    text = '{"prompt": "Price", "answer": 1}\n{"prompt": "price?", "answer": 1.50}'
    assert read(text) == ([("price?", "1.50")], 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prompt,answer\na,b\nc\n,d", "row 3: the answer is empty; row 4: the prompt is empty. Nothing"),
        ('prompt,answer\n"two\nlines",b\nc,d,e', "row 3: it has more cells"),
        ('prompt,answer\na,b\nc,"d\ne,f', "row 3: a quote"),
        ("prompt,answer\na," + "x" * 10_001, "row 2: the answer is too long"),
        ("prompt,answer\na," + "x" * 200_000, "row 2: .* too long"),
        ("prompt,answer\n" + "a,\n" * 8, "row 6: the answer is empty; and 3 more"),
        ("prompt,answer,answer\na,b,c", "row 1: 'answer' is named twice"),
        ("a question,an answer\nc,d", "needs a header"),
        ("prompt,answer\n", "no rows"),
        ('{"prompt": "a", "answer": "b"}\n{"prompt": "c"', "line 2: it is not one whole JSON"),
        ('{"prompt": "a", "answer": "b"}\n\n["c", "d"]', "line 3: it is not one object"),
        ('{"prompt": "a", "answer": null}', "line 1: the answer is not text"),
        ('{"prompt": "\\ud800", "answer": "b"}', "line 1: the prompt is not valid"),
        ('{"prompt": ' + "[" * 100_000, "line 1"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_the_row(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_an_export_reads_back(tmp_path):
    lessons = [*LESSONS, ('two\nlines\u2028"quoted"', "a\0b\r\x1b[0m 😀")]
    write_lessons(tmp_path / "export.jsonl", lessons)
    assert read_lessons(tmp_path / "export.jsonl") == (lessons, 0)


def test_a_json_array_is_named_as_such(read):
    with pytest.raises(ValueError, match="is a JSON array"):
        read('[\n  {"prompt": "a", "answer": "b"}\n]')

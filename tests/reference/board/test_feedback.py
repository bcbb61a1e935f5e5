import pytest

from harness.reference.board.feedback import Remark, remark
from harness.reference.board.rules import Feedback

PERU = "What is the capital of Peru?"

CORRECTIONS = """
No, the correct answer is Lima
No, the correct answer is Lima.
no the correct answer is Lima
NO! THE CORRECT ANSWER IS Lima
No, that’s wrong – the correct answer is Lima
No, that's wrong. The right answer is "Lima".
No,the correct answer is: Lima
No,   the  correct answer was Lima
No, you should have said Lima
No, you should've said “Lima”
no you should of said Lima
Nope, you should say 'Lima'
No. You should have answered with Lima instead.
No, you were supposed to say Lima
You should have said Lima
You should have said Lima, not Paris.
The correct answer is Lima
The answer is Lima
Correct answer: Lima
Correction: Lima
No, answer: Lima
No the answer is Lima
No, the answer should be Lima
No, the answer's Lima
No, the right one is Lima
No, correct answer is Lima
No, the correct response would be Lima
Wrong, it's Lima
Wrong answer! It is Lima.
Incorrect; it should be Lima
That's not right, it's Lima
That is incorrect, the answer is Lima
That isn't right. It should have been Lima.
You're wrong, it's actually Lima
Not quite, it's Lima
No no no, it's Lima
no its Lima
No, it's Lima, not Paris
No, it's not Paris, it's Lima
No, not Paris, it's Lima
No, it isn't. It's Lima.
No, it's not. The correct answer is Lima
No, I meant Lima
No, Lima is the correct answer
No, Lima is correct.
Actually, it's Lima
Actually the answer is Lima
Sorry, no, I think it's Lima
Close, but the correct answer is Lima
No, say Lima
No, next time say Lima
No - Lima
No, Lima.
No, not Paris but Lima
Nope: "Lima"
No, the capital of Peru is Lima
no the capital is Lima
No, that's totally wrong, it's Lima
That's the wrong answer, it's Lima
Wrong again, it's Lima
Nice try, but the answer is Lima
Thanks, but the correct answer is Lima
Ugh, no. It's Lima
It should be Lima
It's actually Lima
Answer: Lima
no u should have said Lima
No, you should have told me Lima
No, please say Lima next time
No, it's Lima, thanks
No, the corect anwser is Lima
No, the correct answer to that is... Lima
No, the correct answer is not Paris but Lima
No, the correct answer is Lima (not Paris)
No，the correct answer is Lima
""".strip().splitlines()

PRAISE = """
Yes
yes!
Yes, that's right.
Yep, that’s correct
Correct
That is correct!
Right, thanks
Good answer
Good job!
Great, thank you very much
Well done
You're right
You are absolutely right
Exactly
Perfect!
Very good
Yes, that's the right answer
That's it
Yes it is
Thanks!
Ok, great
That was helpful, thanks
👍
👍🏽
Yes, Paris
Yes, it's Paris.
Paris is correct
That's right :)
Perfect 🎉
thx
Looks good
Actually, that's correct
Thank you, that helps
""".strip().splitlines()

DENIALS = [
    "No",
    "no.",
    "Nope",
    "Wrong!",
    "No, that's wrong",
    "That's not right",
    "No, the correct answer is",
    "No, it isn't",
    "No, the answer is not Paris",
    "👎",
    "Bad answer",
    "No, idiot",
    "No, that's nonsense",
    "No, that's the capital of France",
    "No, we open at nine",
    "No, the weather is bad",
    "No, I don't want tea",
    "No, I said tomorrow",
    "No, it's fine",
    "No, it's not a problem",
    "No, it is raining",
    "No, that's all",
    "No, that is not what I want",
    "No, don't say that",
]

PROMPTS = """
No one knows the answer
No-one knows the answer
Close the door
Paris
Yes, Paris is big
Nobody said the answer is easy
No smoking signs are what colour?
No answer is perfect
No correct answer is known for this
No 5 is a perfume
No, thanks
No, Thanks
No thank you
No, it's Lima?
No, what is the capital of Peru?
No way
No problem
No Country for Old Men was directed by whom?
Nope is a film by whom?
November has how many days?
Norway is where?
Nothing is wrong with it
Wrong number calls are annoying
False teeth cost how much?
Yes is a band from where?
Yes, what time is it?
Yes or no: is Paris in France?
Yes we can
Yesterday was which day?
Yes?
Good morning
Great Britain
Right angles have how many degrees?
Correct my spelling, please
Thanks to whom do we have penicillin?
What is the correct answer?
The answer to life is what?
The correct answer is what?
The answer is what I am looking for, isn't it?
You should say hello to my friend, shouldn't you?
It's Lima
Actually, what time is it?
Well
OK
Say hello
""".strip().splitlines()


@pytest.mark.parametrize("line", CORRECTIONS)
def test_corrections_give_their_answer(line):
    assert remark(line, "Paris", PERU) == Remark(Feedback.CORRECTION, "Lima")


@pytest.mark.parametrize("line", PRAISE)
def test_praise(line):
    assert remark(line, "Paris") == Remark(Feedback.PRAISE)


@pytest.mark.parametrize("line", DENIALS)
def test_a_denial_has_no_answer(line):
    assert remark(line, "Paris", PERU) == Remark(Feedback.CORRECTION)


@pytest.mark.parametrize("line", PROMPTS)
def test_lines_that_only_begin_like_feedback_are_prompts(line):
    assert remark(line, "Paris") is None


@pytest.mark.parametrize(
    "answer",
    [
        "no",
        "yes",
        "wrong",
        "-5",
        "- 5",
        "3.14",
        ":)",
        "=SUM(A1)",
        "the U.S.",
        "well...",
        "It rains. Take a coat.",
        "How are you?",
        "Hello!",
        "See you next time",
        "Yes, please",
        "Fine, thanks",
        '"a" or "b"',
        "'a' or 'b'",
        "rock 'n' roll",
        "'); DROP TABLE lessons; --",
        "[bold red]x[/]",
        "東京 🗼",
        "use tea instead of coffee",
        "No, the correct answer is this",
    ],
)
def test_an_answer_stays_as_it_was_typed(answer):
    assert remark(f"No, the correct answer is {answer}") == Remark(Feedback.CORRECTION, answer)
    assert remark(f"No, you should have said {answer}") == Remark(Feedback.CORRECTION, answer)


def test_quotes_keep_a_full_stop():
    assert remark('No, you should have said "Lima."').answer == "Lima."


@pytest.mark.parametrize("answer", ["-5", "42", "blue", "New York"])
def test_a_short_answer_needs_no_lead_in(answer):
    assert remark(f"No, {answer}") == Remark(Feedback.CORRECTION, answer)

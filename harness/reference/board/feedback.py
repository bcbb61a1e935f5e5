"""Telling corrections and praise, in English, from lines that only begin like them.

A line counts as feedback only if all of it fits a pattern. Mistaking a prompt for a correction would
teach the board nonsense, while the opposite mistake costs the user one more line.
"""

import re
from typing import NamedTuple

from .rules import Feedback


class Remark(NamedTuple):
    """Feedback on the last reply. A correction's answer is empty if the user gave none."""

    feedback: Feedback
    answer: str = ""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("'", "['’]?").replace(" ", r"\s++"), re.IGNORECASE | re.DOTALL)


_PAUSE = r"[\s,.;:!…–—-]"
_THAT_IS = r"(?:(?:that|it|this)(?:'s| is| was)|you(?:'re| are| were)|(?:that|your|the) answer (?:is|was))"
_MISTAKEN = r"(?:wrong|incorrect|false|mistaken|not (?:quite )?(?:right|correct|true|it))"
_DENIAL = (
    rf"(?:no+|nope|nah|not (?:quite|exactly|really)|(?:{_THAT_IS} )?{_MISTAKEN}(?: answer)?"
    r"|(?:that|it|this) isn't (?:right|correct|true|it)|you got (?:that|it) wrong)"
)
_FILLER = r"(?:actually|sorry|oops|oh|well|hmm+|um+|ok(?:ay)?|but|close|almost|i think|please)"
_OPENING = _pattern(rf"(?:(?:({_DENIAL})|{_FILLER})(?:{_PAUSE}++|$)){{0,5}}+")

_IS = r"(?:is|was|(?:should|would) (?:be|have been)|should've been)(?: actually)?"
_SHOULD_SAY = (
    r"you(?: should(?: have|'ve| of)?| ought to(?: have)?|(?: were| are|'re) (?:supposed|meant) to)"
    r" (?:said|say|answer(?:ed)?|repl(?:y|ied)|respond(?:ed)?)(?: with)?"
)
_THEN = r"(?:\s*+[:=,]\s*+|\s++(?:[–—-]\s++)?|$)"
# These leave no doubt, even without a "No".
_PLAIN_LEAD = _pattern(
    rf"(?:(?:the )?(?:correct|right|proper|real|actual) (?:answer|reply|response)(?: {_IS}|(?=\s*+[:=]))"
    rf"|(?:the|your) answer {_IS}|{_SHOULD_SAY}|correction(?=\s*+:)){_THEN}"
)
_DENIED_LEAD = _pattern(
    rf"(?:(?:(?:the|your) )?(?:answer|reply|response)(?: {_IS}|(?=\s*+:))|the (?:correct|right) one {_IS}"
    rf"|(?:it|that) should (?:say|have said|read)|(?:just |next time,? )?(?:say|(?:answer|reply) with))"
    + _THEN
)
_LOOSE_LEAD = _pattern(
    rf"(?:(?:it|that)(?:'s(?: actually)?| {_IS})|they(?:'re| are)|should (?:be|have been)){_THEN}"
)
# What follows "No, it's" when the user is only talking.
_SMALL_TALK = _pattern(
    r"(?:not|never|no|ok(?:ay)?|fine|good|great|al(?:l )?right|right|correct|enough|all|just|too|so|very"
    r"|nothing|what|why|how|because|my|your|me|(?:a|the) (?:lie|problem)|going|getting|raining|time"
    r"|thanks?|please|sorry|sir|way|i|wait|stop|cancel|false|wrong|untrue|inaccurate)\b(?!-)"
)
_NAME = re.compile(r"[-+$€£]?\d\S*|[A-ZÀ-Þ][\w.-]*(?: [A-ZÀ-Þ][\w.-]*){0,2}!?")
_QUOTED = re.compile(r"""(?:"([^"]+)"|'(.+)'|“([^”]+)”|‘(.+)’|«([^»]+)»)[.!]?""", re.DOTALL)

_COMPLIMENT = (
    r"(?:yes|yep|yeah|yup|exactly|precisely|indeed|bingo|bravo|spot on|well done|nailed it"
    r"|you got it(?: right)?"
    r"|thanks(?: a lot| so much)?|thank you(?: (?:very|so) much)?|that's (?:it|the one)|it is|👍.?|✅"
    rf"|(?:{_THAT_IS} )?(?:(?:absolutely|exactly|quite|very|the|a) )?"
    r"(?:right|correct|true|good|great|perfect|excellent|nice|awesome|brilliant)"
    r"(?: (?:answer|job|work|one|bot))?)"
)
_PRAISE = _pattern(rf"(?:{_COMPLIMENT}(?:{_PAUSE}++|$|(?<=👍))){{1,4}}")


def remark(line: str, last_reply: str = "") -> Remark | None:
    """The feedback that a line gives, or None if it is a prompt."""
    line = line.strip()
    if _PRAISE.fullmatch(line):
        return Remark(Feedback.PRAISE)
    opening = _OPENING.match(line)
    assert opening  # it may be empty
    denied, rest = bool(opening[1]), line[opening.end() :]
    # "No it's Paris" corrects, but "No answer is perfect" and "No 5" do not.
    paused = bool(re.search(r"[^\w\s]\s*$", opening[0]))
    doubted = denied or "actually" in opening[0].lower()
    if lead := _PLAIN_LEAD.match(rest):
        if not re.match(r"(?i)no\s+(?:correct|right|proper|real|actual)\s", line) or ":" in lead[0]:
            return _correction(rest[lead.end() :], last_reply)
    elif denied and (paused or rest.lower().startswith("the ")) and (lead := _DENIED_LEAD.match(rest)):
        return _correction(rest[lead.end() :], last_reply)
    elif doubted and (lead := _LOOSE_LEAD.match(rest)):
        answer = rest[lead.end() :]
        if contrast := re.match(
            rf"(?i)not {re.escape(last_reply)}(?:,? but|[,;.] it['’]?s|[,;.] it is) ", answer
        ):
            return _correction(answer[contrast.end() :], last_reply)
        if not _SMALL_TALK.match(answer) and not answer.endswith("?"):
            return _correction(answer, last_reply)
    elif (
        denied
        and paused
        and (_QUOTED.fullmatch(rest) or (_NAME.fullmatch(rest) and not _SMALL_TALK.match(rest)))
    ):
        return _correction(rest, last_reply)
    return Remark(Feedback.CORRECTION) if denied and not rest else None


def _correction(said: str, last_reply: str) -> Remark:
    """The answer without what belongs to the sentence around it. Inside quotes it is kept as it is."""
    answer = re.sub(rf"(?i)(?:, not [\"']?{re.escape(last_reply)}[\"']?|(?<=\S),? instead)[.!]?$", "", said)
    if quoted := _QUOTED.fullmatch(answer):
        inside = next(group for group in quoted.groups() if group)
        if not re.search(r"'\s.*\s'", inside):  # 'this' or 'that'
            return Remark(Feedback.CORRECTION, inside.strip())
    # A last full stop stays after an abbreviation, an ellipsis or another sentence.
    if answer.endswith(".") and not re.search(r"\.\w?\.$|[.!?]\s+[A-Z]\w*\s", answer):
        answer = answer[:-1]
    return Remark(Feedback.CORRECTION, answer.strip())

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


def _pattern(*parts: str) -> re.Pattern[str]:
    """A pattern in which case, apostrophes and the width of a space do not matter."""
    return re.compile("".join(parts).replace("'", "['’]?").replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


_PAUSE = r"(?:[\s,.;:!…–—]|-(?!\d))"
_THAT_IS = r"(?:(?:that|it|this)(?:'s| is| was)|you(?:'re| are| were)|(?:that|your|the) answer (?:is|was))"
_MISTAKEN = r"(?:wrong|incorrect|false|mistaken|not (?:quite )?(?:right|correct|true|it))"
_DENIAL = _pattern(
    rf"(?:no+|nope|nah|not (?:quite|exactly|really)|(?:{_THAT_IS} )?{_MISTAKEN}(?: answer)?",
    r"|(?:that|it|this) isn't (?:right|correct|true|it)|you got (?:that|it) wrong",
    rf"|(?:it|that)(?: isn't|(?:'s| is) not)(?=[,.;!]|$))(?:{_PAUSE}+|$)",
)
_FILLER = _pattern(rf"(?:actually|sorry|oops|oh|well|hmm+|um+|ok(?:ay)?|but|close|almost|i think){_PAUSE}+")
_MOST_OPENERS = 6

_IS = r"(?:'s| is| was| (?:should|would) (?:be|have been)| should've been)(?: actually)?"
_THEN = r"(?:\s*[:,] |:| (?:[–—] )?|$)"
# These leave no doubt, even without a "No".
_PLAIN_LEAD = _pattern(
    rf"(?:(?:the )?(?:correct|right|proper|real|actual) (?:answer|reply|response)(?:{_IS}|(?=\s*:))",
    rf"|(?:the|your(?= answer should)) answer{_IS}|correction(?=\s*:)",
    r"|you(?: should(?: have|'ve| of)?| ought to(?: have)?|(?: were| are|'re) (?:supposed|meant) to)",
    rf" (?:said|say|answer(?:ed)?|repl(?:y|ied)|respond(?:ed)?)(?: with)?){_THEN}",
)
# These need a "No" and a pause before them.
_DENIED_LEAD = _pattern(
    rf"(?:(?:(?:the|your) )?(?:answer|reply|response)(?:{_IS}|(?=\s*:))|the (?:correct|right) one{_IS}",
    r"|(?:it|that) should (?:say|have said|read)|(?:just |next time,? )?(?:say|(?:answer|reply) with))",
    _THEN,
)
# These may as well begin small talk.
_LOOSE_LEAD = _pattern(rf"(?:(?:it|that){_IS}|they(?:'re| are)|should (?:be|have been)|i meant){_THEN}")
_TAIL = _pattern(r"(?<=\S) (?:is|was) (?:the (?:(?:correct|right) )?answer|correct)[.!]?$")
_SMALL_TALK = _pattern(
    r"(?:not|never|no|ok(?:ay)?|fine|good|great|al(?:l )?right|right|correct|enough|all|just|too|so|very",
    r"|nothing|what|why|how|because|my|your|me|(?:a|the) (?:lie|problem)|going|getting|raining|time",
    r"|it|thanks?|please|sorry|sir|way|i|wait|stop|cancel|false|wrong|untrue|inaccurate|really|don't|again",
    r"|that|this|fake|invalid)\b(?!-)",
)
_NAME = re.compile(r"[^\s?]+|[A-ZÀ-Þ][\w.-]*(?: [A-ZÀ-Þ][\w.-]*){1,2}")
_QUOTED = re.compile(r"""(?:"([^"]+)"|'(.+)'|“([^”]+)”|‘(.+)’|«([^»]+)»)[.!]?""", re.DOTALL)

_PRAISE = _pattern(
    r"(?:(?:ok(?:ay)?|oh|ah),? )?(?:(?:yes|yep|yeah|yup|exactly|precisely|indeed|bingo|bravo|spot on",
    r"|well done|nailed it|you got it(?: right)?|thanks(?: a lot| so much)?|👍.?|✅",
    r"|thank you(?: (?:very|so) much)?",
    rf"|that's (?:it|the one)|(?!^)it is|(?:{_THAT_IS} )?(?:(?:absolutely|exactly|quite|very|the|a) )?",
    r"(?:right|correct|true|good|great|perfect|excellent|nice|awesome|brilliant|helpful)",
    rf"(?: (?:answer|job|work|one|bot))?)(?:{_PAUSE}+|$|(?<=👍))){{1,4}}",
)


def remark(line: str, last_reply: str = "") -> Remark | None:
    """The feedback that a line gives, or None if it is a prompt."""
    line = line.strip()
    if _PRAISE.fullmatch(line):
        return Remark(Feedback.PRAISE)
    rest, denied = line, False
    for _ in range(_MOST_OPENERS):
        if opener := _DENIAL.match(rest) or _FILLER.match(rest):
            rest, denied = rest[opener.end() :], denied or opener.re is _DENIAL
    opening = line.removesuffix(rest).strip().lower()
    said = _answer(rest, opening, denied, last_reply)
    return None if said is None else Remark(Feedback.CORRECTION, _bare(said, last_reply))


def _answer(rest: str, opening: str, denied: bool, last_reply: str) -> str | None:
    """What follows the opening and its lead-in, if together they make a correction."""
    if not rest:
        return "" if denied else None
    if opening == "no" and _pattern(r"(?:(?:correct|right|real) )?(?:answer|reply|response) ").match(rest):
        return None  # "No correct answer is known"
    paused = denied and not opening[-1].isalpha()
    rest = _past_contrast(rest, last_reply) if denied else rest
    if lead := _PLAIN_LEAD.match(rest) or (paused and _DENIED_LEAD.match(rest)):
        return None if rest.endswith("?") and not denied else rest[lead.end() :]
    if (denied or "actually" in opening) and (lead := _LOOSE_LEAD.match(rest)):
        said = rest[lead.end() :]
    elif paused and (tail := _TAIL.search(rest)):
        said = rest[: tail.start()]
    elif paused and (_QUOTED.fullmatch(rest) or _NAME.fullmatch(rest)):
        said = rest
    else:
        return None
    return None if _SMALL_TALK.match(said) or said.endswith("?") else said


def _past_contrast(rest: str, last_reply: str) -> str:
    """Shorten "it's not Paris, it's Lima" and "not Paris but Lima" to "it's Lima"."""
    start = _pattern(r"(?:it(?:'s| is) )?not ").match(rest)
    if not (start and last_reply and rest[start.end() :].lower().startswith(last_reply.lower())):
        return rest
    after = rest[start.end() + len(last_reply) :]
    turn = _pattern(r",? but |[,;.] (?:it(?:'s| is) )?").match(after)
    return f"it's {after[turn.end() :]}" if turn else rest


def _bare(said: str, last_reply: str) -> str:
    """The answer without what belongs to the sentence around it. Inside quotes it is kept as it is."""
    answer = said.strip()
    for ending in (f", not {last_reply}", f', not "{last_reply}"', ", instead", " instead"):
        if answer.rstrip(".!").lower().endswith(ending.lower()):
            answer = answer.rstrip(".!")[: -len(ending)]
    if quoted := _QUOTED.fullmatch(answer):
        inside = next(group for group in quoted.groups() if group)
        if not re.search(r"'\s[^']*\s'", inside):  # 'this' or 'that'
            return inside.strip()
    # A last full stop stays after an abbreviation, an ellipsis or another sentence.
    if len(answer) > 1 and not re.search(r"\.\w?\.$|[.!?] [A-Z]\w* ", answer):
        answer = answer.removesuffix(".").rstrip()
    return "" if answer.lower() == f"not {last_reply}".lower() else answer

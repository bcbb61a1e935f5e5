"""Telling corrections and praise, in English, from lines that only begin like them.

A line teaches only if all of it fits a pattern. Mistaking a prompt for a correction would teach the board
nonsense, while asking what is right costs the user one more line.
"""

import re
from typing import NamedTuple

from .rules import Feedback
from .words import words


class Remark(NamedTuple):
    """Feedback on the last reply. A correction's answer is empty if the user gave none."""

    feedback: Feedback
    answer: str = ""


def _pattern(*parts: str) -> re.Pattern[str]:
    """A pattern in which case, apostrophes and the width of a space do not matter."""
    return re.compile("".join(parts).replace("'", "['’]?").replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


_PAUSE = r"(?:[\s,.;:!…–—，。]|-(?!\d))"
_THAT_IS = r"(?:(?:that|it|this)(?:'s| is| was)|you(?:'re| are| were)|(?:that|your|the) answer (?:is|was))"
_MISTAKEN = (
    r"(?:(?:(?:still|totally|completely|just|all|so|an?|the) )?(?:wrong|incorrect|false|mistaken)(?: again)?"
    r"|(?:still )?not (?:quite )?(?:the )?(?:right|correct|true|it)|(?:a )?bad(?= answer))"
)
_DENIAL = _pattern(
    rf"(?:no+|nope|nah|[👎❌][🏻-🏿]?|not (?:quite|exactly|really)|(?:{_THAT_IS} )?{_MISTAKEN}(?: answer)?",
    r"|(?:that|it|this) isn't (?:right|correct|true|it)|you got (?:that|it) wrong",
    r"|(?:close|almost|(?:good|nice) try)(?=,| but )",
    rf"|(?:it|that)(?: isn't|(?:'s| is) not)(?=[,.;!]|$))(?:{_PAUSE}+|$)",
)
_FILLER = _pattern(
    r"(?:actually|sorry|oops|oh|ugh|lol|well|hmm+|um+|ok(?:ay)?|but|please|silly|dummy",
    rf"|i (?:think|told you)|i said(?= the | it)|(?:yes|thanks),? but){_PAUSE}+",
)
_MOST_OPENERS = 6

_IS = r"(?:'s| is| was|\s*=| (?:should|would) (?:be|have been)| should've been)(?: actually)?"
_THEN = r"(?:\s*[:,] |:|(?:\.\.\.|…)\s*| (?:[–—] )?|$)"
_ANSWER = r"(?:an[sw]{1,2}[er]{2}|reply|response)(?: here| to (?:that|this)(?: question| one)?)?"
_SAY = r"(?:said|say|(?:told|tell) me|answer(?:ed)?|repl(?:y|ied)|respond(?:ed)?)(?: with)?"
# These leave no doubt, even without a "No".
_PLAIN_LEAD = _pattern(
    rf"(?:(?:the |teh )?(?:cor+ec?t|right|proper|real|actual) {_ANSWER}(?:{_IS}|(?=\s*:))",
    rf"|(?:the|your(?= answer should)) answer{_IS}|(?:correction|answer)(?=\s*:)",
    r"|(?:you|u)(?: should(?: have|'ve| of)?| ought to(?: have)?|(?: were| are|'re) (?:supposed|meant) to)",
    rf" {_SAY}){_THEN}",
)
# These need a "No" and a pause before them.
_DENIED_LEAD = _pattern(
    rf"(?:(?:(?:the|your) )?{_ANSWER}(?:{_IS}|(?=\s*:))|the (?:correct|right) one{_IS}",
    rf"|(?:should(?: have|'ve)|you (?:must|(?:need|have) to)) {_SAY}",
    r"|(?:it|that) should (?:say|have said|read)|(?:just |next time,? )?(?:say|(?:answer|reply) with))",
    _THEN,
)
# These may as well begin small talk. "No, that's X" is left out: it describes the wrong reply.
_LOOSE_LEAD = _pattern(
    rf"(?:(?:it|that(?= \w+ould)){_IS}|they(?:'re| are)|should (?:be|have been)|i meant){_THEN}"
)
_TAIL = _pattern(r"(?<=\S) (?:is|was) (?:the (?:(?:correct|right) )?answer|correct)[.!]?$")
_STATEMENT = _pattern(r"(.*?\S) (?:is|are|was|were) (.+)")
_SMALL_TALK = _pattern(
    r"(?:not|never|no|ok(?:ay)?|fine|good|great|al(?:l )?right|right|correct|enough|all|just|too|so|very",
    r"|nothing|what|why|how|because|my|your|me|(?:a|the) (?:lie|problem)|going|getting|raining|time",
    r"|it|thanks?|please|sorry|sir|way|i|wait|stop|cancel|false|wrong|untrue|inaccurate|really|don't|again",
    r"|that|this|fake|invalid|idiot|stupid|nonsense|rubbish|outdated|something|still|seriously|obviously",
    r"|lol|nevermind|undo|help|bye|hello|hi|quit|exit)\b(?!-)",
)
_NAME = re.compile(r"[^\s?]+|(?:[A-ZÀ-Þ][\w.-]*(?: [A-ZÀ-Þ][\w.-]*){1,2}|\d[\d.,:]* [\w.]+)")
_QUOTED = re.compile(r"""(?:"([^"]+)"|'(.+)'|“([^”]+)”|‘(.+)’|«([^»]+)»)[.!]?""", re.DOTALL)
_COURTESY = _pattern(r"(?<=[^\s,])(?:,? (?:instead|next time)|[,.] (?:please|thanks|thank you))[.!]?$")

_CHEER = r"(?:[👍✅👏👌🙏🎉💯😊🙂😀][\ufe0f🏻-🏿]?|:-?\))"
_PRAISE = _pattern(
    r"(?:(?:ok(?:ay)?|oh|ah|wow|now|actually),? )?(?:(?:yes+|yep|yeah?|yup|exactly|precisely|indeed|bingo",
    r"|bravo|spot on|absolutely|well done|nailed it|you got it(?: right)?|much better|love it|cheers|thx|\+1",
    r"|(?:many )?thanks(?: a lot| so much)?|thank you(?: (?:very|so) much)?|that (?:works|helps)",
    r"|that's (?:exactly )?(?:it|the one|what i wanted)|(?!^)it is",
    rf"|(?:(?:{_THAT_IS}|sounds|looks) )?(?:(?:absolutely|exactly|quite|very|the|a) )?",
    r"(?:right|correct|true|good|great|perfect|excellent|nice|awesome|amazing|brilliant|cool|helpful)",
    rf"(?: (?:answer|job|work|one|bot))?)(?:{_PAUSE}+|$|(?={_CHEER}))|{_CHEER}{_PAUSE}*){{1,5}}",
)
_AGREEMENT = _pattern(
    r"(?:(?:yes|yep|yeah|right|correct)[,.!]? (?:(?:it|the answer)(?:'s| is) )?\x00",
    r"(?: is (?:right|correct))?|\x00 is (?:right|correct))[.!]?",
)
_DECLINING = _pattern(r"no,? thank")


def remark(line: str, last_reply: str = "", last_prompt: str = "") -> Remark | None:
    """The feedback that a line gives, or None if it is a prompt."""
    line = line.strip()
    if _PRAISE.fullmatch(line) or _repeats(line, last_reply):
        return Remark(Feedback.PRAISE)
    rest, denied = line, False
    for _ in range(_MOST_OPENERS):
        if opener := _DENIAL.match(rest) or _FILLER.match(rest):
            rest, denied = rest[opener.end() :], denied or opener.re is _DENIAL
    opening = line.removesuffix(rest).strip().lower()
    paused = denied and bool(re.search(r"[^\w\s'’-]|\s-", opening))
    said = _answer(_past_contrast(rest, last_reply) if denied else rest, opening, denied, paused, last_prompt)
    if said is not None:
        return Remark(Feedback.CORRECTION, _bare(said, last_reply))
    # Taken as a prompt, a correction that was not understood would receive the user's next attempt.
    if paused and not line.endswith("?") and not _DECLINING.match(line):
        return Remark(Feedback.CORRECTION)
    return None


def _repeats(line: str, last_reply: str) -> bool:
    """Whether the line is "Yes, Paris", "Yes, it's Paris" or "Paris is correct", after the reply Paris."""
    return bool(last_reply and _AGREEMENT.fullmatch(line.casefold().replace(last_reply.casefold(), "\0", 1)))


def _answer(rest: str, opening: str, denied: bool, paused: bool, last_prompt: str) -> str | None:
    """What follows the opening and its lead-in, if together they make a correction."""
    if not rest:
        return "" if denied else None
    if opening == "no" and _pattern(r"(?:(?:correct|right|real) )?(?:answer|reply|response) ").match(rest):
        return None  # "No correct answer is known"
    if lead := _PLAIN_LEAD.match(rest) or (paused and _DENIED_LEAD.match(rest)):
        return None if rest.endswith("?") and not denied else rest[lead.end() :]
    hinted = re.match(r"it\S*(?: is)? actually|(?:it )?should ", rest, re.IGNORECASE)
    if (denied or hinted or "actually" in opening) and (lead := _LOOSE_LEAD.match(rest)):
        said = rest[lead.end() :]
    elif paused and (tail := _TAIL.search(rest)):
        said = rest[: tail.start()]
    elif denied and (statement := _STATEMENT.fullmatch(rest)) and _restates(statement[1], last_prompt):
        said = statement[2]
    elif paused and (_QUOTED.fullmatch(rest) or _NAME.fullmatch(rest)):
        said = rest
    else:
        return None
    return None if _SMALL_TALK.match(said) or said.endswith("?") else said


def _restates(subject: str, prompt: str) -> bool:
    """Whether the subject is made of the prompt's words, as in "No, the capital of Peru is Lima"."""
    own = set(words(subject)) - {"the", "my", "your", "our", "that", "this", "it"}
    return bool(own) and own <= set(words(prompt))


def _past_contrast(rest: str, last_reply: str) -> str:
    """Shorten "it's not Paris, it's Lima" and "not Paris but Lima" to "it's Lima"."""
    start = _pattern(rf"(?:(?:it|the (?:correct |right )?answer){_IS} )?not ").match(rest)
    if not (start and last_reply and rest[start.end() :].lower().startswith(last_reply.lower())):
        return rest
    after = rest[start.end() + len(last_reply) :]
    turn = _pattern(r",? but |[,;.] (?:it(?:'s| is) )?").match(after)
    return f"it's {after[turn.end() :]}" if turn else rest


def _bare(said: str, last_reply: str) -> str:
    """The answer without what belongs to the sentence around it. Inside quotes it is kept as it is."""
    answer = said.strip()
    # "See you next time" and "Come in, please" are answers too, so only a name sheds such an ending.
    if ending := _COURTESY.search(answer):
        head = answer[: ending.start()]
        is_name = " " not in head and not (_SMALL_TALK.match(head) or _PRAISE.fullmatch(head))
        if is_name or _QUOTED.fullmatch(head) or "instead" in ending[0].lower():
            answer = head
    for contrast in (", not {}", ', not "{}"', " not {}", " (not {})") if last_reply else ():
        if answer.rstrip(".!").lower().endswith(contrast.format(last_reply).lower()):
            answer = answer.rstrip(".!")[: -len(contrast.format(last_reply))]
    if quoted := _QUOTED.fullmatch(answer):
        inside = next(group for group in quoted.groups() if group)
        if not re.search(r"'\s[^']*\s'", inside):  # 'this' or 'that'
            return inside.strip()
    # A last full stop stays after an abbreviation, an ellipsis or another sentence.
    if len(answer) > 1 and not re.search(r"\.\w?\.$|[.!?] [A-Z]\w* ", answer):
        answer = answer.removesuffix(".").rstrip()
    return "" if answer.lower() in (f"not {last_reply}".lower(), "...", '""') else answer

"""Splitting a prompt into words, in any script."""

import re
import unicodedata

MAX_CHARACTERS = 10_000

# Thai, Lao, Burmese, Khmer, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
# Accents, and the vowel signs of Hebrew, Arabic and the Indic scripts, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
# Other symbols are words, so that "2+2" and "2-2" differ, as do "C" and "C#".
_IGNORED = ".,;:?!'\"‘’“”«»¿¡…。，、？！؟،।\ufe0f"
_WORD = re.compile(rf"\d*(?:[.,:]\d+)+|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|[^\s{_IGNORED}]")


def words(text: str) -> list[str]:
    """The words in lower case, without sentence punctuation, unless that is all there is."""
    folded = unicodedata.normalize("NFC", text.casefold())
    return _WORD.findall(folded) or folded.split()


def plain(text: str) -> str:
    """What two spellings of the same prompt have in common."""
    return " ".join(words(text))


def check(text: str, what: str) -> None:
    """Refuse text that a board cannot hold."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the {what} is too long: the limit is {MAX_CHARACTERS:,} characters")
    if not text.strip():
        raise ValueError(f"the {what} is empty")
    if re.search("[\ud800-\udfff]", text):
        raise ValueError(f"the {what} is not valid UTF-8")

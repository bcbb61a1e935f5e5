"""An interaction, and its lossless spelling in a 12-letter alphabet."""

from itertools import product
from typing import NamedTuple

from .rules import Feedback

ALPHABET = "ABCDEFGHIJKL"

# Three letters spell one byte, as a codon spells an amino acid.
_CODONS = ["".join(letters) for letters in product(ALPHABET, repeat=3)][:256]
_BYTES = {codon: byte for byte, codon in enumerate(_CODONS)}
_STOP = b"\xff"  # never part of UTF-8


class Interaction(NamedTuple):
    """One turn of a conversation. Empty text stands for none."""

    prompt: str
    reply: str
    feedback: Feedback = Feedback.NEUTRAL
    answer: str = ""  # the right reply, if the user gave or confirmed it
    replaced: str = ""  # what this prompt had been taught before, so that the lesson can be undone

    @property
    def texts(self) -> tuple[str, str, str, str]:
        return self.prompt, self.reply, self.answer, self.replaced


def fold(interaction: Interaction) -> str:
    content = bytes([interaction.feedback + 1]) + _STOP.join(text.encode() for text in interaction.texts)
    return content.decode("latin-1").translate(_CODONS)


def unfold(polymer: str) -> Interaction:
    content = bytes([_BYTES[polymer[start : start + 3]] for start in range(0, len(polymer), 3)])
    prompt, reply, answer, replaced = (text.decode() for text in content[1:].split(_STOP))
    return Interaction(prompt, reply, Feedback(content[0] - 1), answer, replaced)

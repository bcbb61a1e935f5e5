"""Prompts with their answers: CLINC150, or a synthetic stream of facts that needs no download."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random

from .downloads import Published

Pairs = tuple[tuple[str, str], ...]

_CLINC150 = Published(
    "clinc150.json",
    "https://raw.githubusercontent.com/clinc/oos-eval/"
    "828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json",
    "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0",
)

_OPENINGS = ("", "please tell me", "do you know", "remind me", "i forgot", "i need to know", "can you say")
_CLOSINGS = ("", "please", "again", "right now", "if you can", "for my notes", "before i go", "this week")
_QUESTIONS = {
    "place": ("where {} is kept", "the location of {}", "where i can find {}", "which room has {}"),
    "owner": ("who owns {}", "the owner of {}", "who {} belongs to", "whose property {} is"),
    "price": ("how much {} cost", "the price of {}", "what we paid for {}", "how expensive {} was"),
    "age": ("how old {} is", "the age of {}", "when we got {}", "what year {} is from"),
    "colour": ("what colour {} is", "the shade of {}", "how {} is painted", "which colour {} has"),
}
_THINGS = (
    ("bicycle", "bike", "two wheeler"),
    ("sofa", "couch", "big settee"),
    ("laptop", "computer", "work machine"),
    ("fridge", "refrigerator", "big cooler"),
    ("rug", "carpet", "floor mat"),
    ("lamp", "lantern", "floor light"),
    ("piano", "keyboard", "music machine"),
    ("toolbox", "tool chest", "work kit"),
)
_PER_FACT = {"train": 60, "validation": 10, "test": 20}


@dataclass(frozen=True)
class Dialogue:
    """Three splits of (prompt, answer). The prompts of one answer are paraphrases of each other."""

    name: str
    train: Pairs
    validation: Pairs
    test: Pairs
    unanswerable: tuple[str, ...]  # validation prompts that none of the answers fits

    @property
    def sha256(self) -> str:
        return hashlib.sha256(json.dumps([self.train, self.validation, self.test]).encode()).hexdigest()

    def stream(self, seed: int) -> list[tuple[str, str]]:
        """The training split in a random order. As published, it is grouped by answer."""
        return Random(seed).sample(self.train, len(self.train))


@cache
def dialogue(full: bool = False) -> Dialogue:
    """CLINC150's in-scope requests, each answered by its intent (`full`), or else the synthetic facts."""
    if not full:
        return _facts()
    splits = json.loads(_CLINC150.read())
    train, validation, test = (tuple(map(tuple, splits[name])) for name in ("train", "val", "test"))
    return Dialogue("clinc150", train, validation, test, tuple(prompt for prompt, _ in splits["oos_val"]))


def _facts() -> Dialogue:
    """Five questions about each of eight things. No word belongs to one fact, and no prompt repeats."""
    random = Random(0)
    splits: dict[str, list[tuple[str, str]]] = {name: [] for name in _PER_FACT}
    for (topic, questions), names in product(_QUESTIONS.items(), _THINGS):
        wordings = list(product(_OPENINGS, questions, ("the", "my", "our"), names, _CLOSINGS))
        random.shuffle(wordings)
        for split, count in _PER_FACT.items():
            for opening, question, article, name, closing in (wordings.pop() for _ in range(count)):
                prompt = f"{opening} {question.format(f'{article} {name}')} {closing}".strip()
                splits[split].append((prompt, f"the {topic} of the {names[0]}"))
    unanswerable = tuple(f"{opening} how heavy the kettle is".strip() for opening in _OPENINGS)
    train, validation, test = map(tuple, splits.values())
    return Dialogue("synthetic-facts", train, validation, test, unanswerable)

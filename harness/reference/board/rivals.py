"""Ordinary learners to set beside the board. Each replies before it is taught, one interaction at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from .codes import Vector, softmax
from .words import plain, words

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Majority:
    """The answer taught most often."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def reply(self, prompt: str) -> str:
        return max(self._counts, key=self._counts.__getitem__, default="")

    def teach(self, prompt: str, answer: str) -> None:
        self._counts[answer] += 1


class ExactMatch(Majority):
    """The answer last taught for this very prompt, or else the majority answer."""

    def __init__(self) -> None:
        super().__init__()
        self._answers: dict[str, str] = {}

    def reply(self, prompt: str) -> str:
        return self._answers.get(plain(prompt)) or super().reply(prompt)

    def teach(self, prompt: str, answer: str) -> None:
        super().teach(prompt, answer)
        self._answers[plain(prompt)] = answer


class _WordTable:
    """A number for each word and answer."""

    def __init__(self, answers: Sequence[str]) -> None:
        self._answers = list(answers)
        self._rows: dict[str, Vector] = defaultdict(lambda: np.zeros(len(answers), np.float32))

    def _known(self, prompt: str) -> Vector:
        rows = [self._rows[word] for word in words(prompt) if word in self._rows]
        return np.array(rows, np.float32).reshape(len(rows), len(self._answers))


class NaiveBayes(_WordTable):
    """Multinomial naive Bayes over words, with additive smoothing."""

    def __init__(self, answers: Sequence[str], smoothing: float = 0.1) -> None:
        super().__init__(answers)
        self._smoothing = smoothing
        self._prompts, self._words = np.zeros(len(answers)), np.zeros(len(answers))

    def reply(self, prompt: str) -> str:
        if not self._rows:
            return ""
        totals = self._words + self._smoothing * len(self._rows)
        scores = np.log((self._known(prompt) + self._smoothing) / totals).sum(axis=0)
        priors = np.log(self._prompts, where=self._prompts > 0, out=np.full(len(scores), -math.inf))
        return self._answers[int((scores + priors).argmax())]

    def teach(self, prompt: str, answer: str) -> None:
        place = self._answers.index(answer)
        self._prompts[place] += 1
        for word in words(prompt):
            self._rows[word][place] += 1
            self._words[place] += 1


class OnlineSoftmax(_WordTable):
    """Softmax regression over words, with one step of gradient descent for each interaction."""

    def __init__(self, answers: Sequence[str], rate: float = 0.5) -> None:
        super().__init__(answers)
        self._rate = rate

    def reply(self, prompt: str) -> str:
        return self._answers[int(self._known(prompt).sum(axis=0).argmax())]

    def teach(self, prompt: str, answer: str) -> None:
        error = -softmax(self._known(prompt).sum(axis=0))
        error[self._answers.index(answer)] += 1
        for word in words(prompt):
            self._rows[word] += self._rate * error


def embed(prompts: Sequence[str], batch: int = 128) -> Vector:
    """Unit vectors from a pretrained sentence encoder, by the mean over tokens. Needs the `hf` extra."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    vectors = np.zeros((len(prompts), model.config.hidden_size), np.float32)
    order = np.argsort([len(prompt) for prompt in prompts])  # so that batches need little padding
    for start in range(0, len(order), batch):
        places = order[start : start + batch]
        tokens = tokenizer([prompts[i] for i in places], padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            total = (model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(dim=1)
        vectors[places] = torch.nn.functional.normalize(total).numpy()
    return vectors


def nearest_answers(taught: Vector, answers: Sequence[str], asked: Vector, neighbours: int) -> list[str]:
    """For each asked vector, the answer that its nearest taught vectors vote for, weighted by cosine."""
    replies = []
    for cosines in asked @ taught.T:
        votes: dict[str, float] = defaultdict(float)
        for place in np.argpartition(-cosines, neighbours - 1)[:neighbours]:
            votes[answers[place]] += cosines[place]
        replies.append(max(votes, key=votes.__getitem__))
    return replies

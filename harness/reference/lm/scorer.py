"""The one scorer for every language model. It gives a number only after its checks have passed."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .causality import CausalityAudit
from .interval import Blocks
from .predictions import Prediction
from .protocol import CheckFailed, LanguageModel, OnlineLearner, Tokenizer
from .windows import TokenStream, Window, windows

DEFAULT_WINDOW = 1024  # longer ones are asked for by name, since a window's logits are held at once
LEARNER_WINDOW = 64
AUDIT = 0.04

Model = LanguageModel | OnlineLearner


@dataclass(frozen=True)
class Score:
    """How well a model predicts a text, and under what conditions."""

    bits_per_byte: float
    interval: tuple[float, float] | None  # 95%, in bits per byte; None for a text of under 97 tokens
    nats: float  # per token
    perplexity: float  # per token
    kl: float | None  # mean nats per token from the reference model, if there was one
    bytes: int
    tokens: int
    tokenizer: str
    window: int | None  # None for an online learner, which reads the text once, token by token
    stride: int
    sha256: str


def score(
    model: Model,
    tokenizer: Tokenizer,
    text: str | Iterable[str],
    *,
    window: int | None = None,
    stride: int | None = None,
    audit: float = AUDIT,
    seed: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Score:
    """Score `text`, whole or in pieces. Raises `CheckFailed`, which names the check.

    `window` is by default the model's, up to 1,024, and `stride` half of it. `audit` is the time spent
    probing causality, as a share of the scoring time. `seed` fixes the probes, which never affect the score.
    `progress` is called with roughly the bytes done. An online learner is copied, and so left as it was.
    """
    return score_against(
        model, [], tokenizer, text, window=window, stride=stride, audit=audit, seed=seed, progress=progress
    )[0]


def score_against(
    reference: Model,
    others: Sequence[Model],
    tokenizer: Tokenizer,
    text: str | Iterable[str],
    *,
    window: int | None = None,
    stride: int | None = None,
    audit: float = AUDIT,
    seed: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> tuple[Score, list[Score | CheckFailed]]:
    """Score models side by side in one pass, with each one's divergence from `reference`.

    If the reference fails a check, that is raised. Another model's failure stands in for its score.
    """
    window, stride = _geometry([reference, *others], window, stride)
    stream = TokenStream(tokenizer, text)
    rng = np.random.default_rng(seed)
    first, *rest = (_Entry(model, tokenizer, stream, rng) for model in [reference, *others])
    failures: dict[_Entry, CheckFailed] = {}

    def for_the_rest(step: Callable[..., None], *arguments: object) -> None:
        for entry in rest:
            if entry not in failures:
                try:
                    step(entry, *arguments)
                except CheckFailed as failure:  # its traceback would keep a window of logits alive
                    failures[entry] = failure.with_traceback(None)

    for part in windows(stream, tokenizer.start, window, stride):
        for_the_rest(_Entry.compare, part, first.read(part))
        if progress:
            progress(first.blocks.rough_bytes)
    first.finish(audit)
    for_the_rest(_Entry.finish, audit)
    return first.score(window, stride), [failures.get(entry) or entry.score(window, stride) for entry in rest]


def _geometry(models: Sequence[Model], window: int | None, stride: int | None) -> tuple[int, int]:
    limits = [model.window for model in models if not isinstance(model, OnlineLearner)]
    limit = min(limits, default=LEARNER_WINDOW)
    window = min(limit, DEFAULT_WINDOW) if window is None else window
    if not 1 <= window <= limit:
        raise ValueError(f"The window must be from 1 to {limit} for this model, not {window}.")
    stride = max(1, window // 2) if stride is None else stride
    if not 1 <= stride <= window:
        raise ValueError(f"The stride must be from 1 to the window, {window}, not {stride}.")
    return window, stride


class _Entry:
    """One model's running totals."""

    def __init__(self, model: Model, tokenizer: Tokenizer, stream: TokenStream, rng: np.random.Generator):
        self.blocks = Blocks(stream.decode)
        self._tokenizer = tokenizer.name
        self._stream = stream
        self._divergence: float | None = None
        if isinstance(model, OnlineLearner):
            # Otherwise a second scoring would meet a model that has already learnt the text.
            self._model: Model = copy.deepcopy(model)
            self._audit = None
        else:
            self._model = model
            self._audit = CausalityAudit(model, tokenizer.vocab_size, rng)

    def read(self, window: Window) -> Prediction:
        if self._audit and not self.blocks.tokens:
            self._audit.begin(window)
        begun = time.process_time()
        prediction = Prediction.checked(self._answer(window), window.targets)
        self.blocks.add(window.targets, prediction.losses)
        if self._audit:
            self._audit.watch(window, prediction.losses, time.process_time() - begun)
        return prediction

    def compare(self, window: Window, reference: Prediction) -> None:
        self._divergence = (self._divergence or 0.0) + self.read(window).divergence_from(reference)

    def _answer(self, window: Window) -> ArrayLike:
        if not isinstance(self._model, OnlineLearner):
            return self._model.predict(window.inputs, window.count)
        rows = []
        for token in window.targets.tolist():
            rows.append(np.asarray(self._model.predict_next()).copy())  # `update` may write to the original
            self._model.update(token)
        if len({row.shape for row in rows}) > 1:
            raise CheckFailed("coverage", "the learner's vocabulary changes size.")
        return np.stack(rows)

    def finish(self, audit: float) -> None:
        if self.blocks.tokens != self._stream.tokens:
            raise CheckFailed(
                "coverage", f"{self.blocks.tokens} of {self._stream.tokens} tokens were scored."
            )
        if self._audit:
            self._audit.finish(audit)

    def score(self, window: int, stride: int) -> Score:
        total, margin, tokens = self.blocks.nats, self.blocks.margin(), self._stream.tokens
        scale = 1 / (self._stream.bytes * math.log(2))
        return Score(
            bits_per_byte=total * scale,
            interval=None if margin is None else (max(0.0, total - margin) * scale, (total + margin) * scale),
            nats=total / tokens,
            perplexity=math.exp(total / tokens) if total / tokens < 700 else math.inf,
            kl=None if self._divergence is None else max(0.0, self._divergence / tokens),
            bytes=self._stream.bytes,
            tokens=tokens,
            tokenizer=self._tokenizer,
            window=window if self._audit else None,
            stride=stride if self._audit else 1,
            sha256=self._stream.hash.hexdigest(),
        )

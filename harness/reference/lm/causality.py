"""Tests whether a model that is given a whole window reads the tokens that it is meant to predict.

Unlike the other checks this one costs model calls, so it samples. Which windows and positions it takes is
decided after they were scored, and what it compares against are the very losses that made the score.
"""

import math
import time

import numpy as np
from numpy.typing import NDArray

from .predictions import Prediction, as_rows
from .protocol import CheckFailed, LanguageModel
from .windows import Window

KEPT_WINDOWS = 64
SHORT = 16  # tokens in the probes that even the slowest model gets
NOISE = 32  # tokens in a window of random text
FLOOR_PROBES = 400
FLOOR_SECONDS = 0.2  # of processor time, which a busy machine does not shorten
TOLERANCE = 1e-3  # nats; allows for sums taken in another order
FALSE_ALARM = 1e-12


class CausalityAudit:
    """Watches one model being scored, then questions it on a uniform sample of its windows."""

    def __init__(self, model: LanguageModel, vocab_size: int, rng: np.random.Generator) -> None:
        self._model = model
        self._vocab_size = vocab_size
        self._rng = rng
        self._kept: list[tuple[Window, NDArray[np.float64]]] = []
        self._windows = 0
        self._seconds = 0.0

    def begin(self, window: Window) -> None:
        """Probe the start of the first window, so that a blatant leak does not cost a whole run."""
        count = min(SHORT, window.count)
        if count > 1:
            short = Window(window.tokens[: count + 1], count)
            prediction = Prediction.checked(self._model.predict(short.inputs, count), short.targets)
            self._vocab_size = min(self._vocab_size, prediction.rows.shape[1])
            self._change_the_future(short, prediction.losses)

    def watch(self, window: Window, losses: NDArray[np.float64], seconds: float) -> None:
        """Note a scored window and the processor time that it took."""
        if window.count == 1:  # its only target was not shown
            return
        self._windows += 1
        self._seconds += seconds
        if len(self._kept) < KEPT_WINDOWS:
            self._kept.append((window, losses))
        elif (slot := int(self._rng.integers(self._windows))) < KEPT_WINDOWS:
            self._kept[slot] = (window, losses)

    def finish(self, share: float) -> None:
        """Probe for `share` of the time that scoring took, or for the floor if that is more."""
        if not self._kept:
            return
        self._predict_noise(min(NOISE, len(self._kept[0][0].tokens) - 1))
        begun = time.process_time()
        one_probe = self._seconds / self._windows
        probes = 0
        while time.process_time() - begun + one_probe <= max(
            share * self._seconds, FLOOR_SECONDS if probes < FLOOR_PROBES else 0
        ):
            window, losses = self._kept[self._rng.integers(len(self._kept))]
            probes += 1
            if probes % 8:
                self._change_the_future(window, losses)
            else:
                self._predict_noise(len(window.tokens) - 1)

    def _change_the_future(self, window: Window, losses: NDArray[np.float64]) -> None:
        """Replace one target and all after it. Its loss, and every earlier one, must stay the same."""
        shown = losses[:-1]
        # A leak that is rare still has to pay, so half the probes go where the model did best.
        suspects = np.argsort(shown)[: math.ceil(len(shown) ** self._rng.random())]
        row = int(self._rng.choice(suspects) if self._rng.random() < 0.5 else self._rng.integers(len(shown)))
        cut = len(window.tokens) - window.count + row
        inputs = window.inputs
        # Real text from elsewhere in the window, since a model could tell random tokens from a real question.
        future = np.roll(window.tokens, self._rng.integers(1, len(window.tokens)))[cut:-1]
        same = future == inputs[cut:]
        future[same] = (future[same] + self._rng.integers(1, max(2, self._vocab_size))) % self._vocab_size
        inputs[cut:] = future
        rows = np.asarray(self._model.predict(inputs, window.count))[: row + 1]
        try:
            changed = Prediction.checked(rows, window.targets[: row + 1]).losses
        except CheckFailed as failure:
            raise CheckFailed("causality", f"once later tokens were changed, {failure.reason}") from None
        if not np.allclose(changed, losses[: row + 1], rtol=1e-5, atol=TOLERANCE):
            raise CheckFailed(
                "causality",
                f"a prediction moved by {np.abs(changed - losses[: row + 1]).max():.3g} nats when only its "
                "target and later tokens changed. The model reads ahead, keeps state or is random.",
            )

    def _predict_noise(self, length: int) -> None:
        """Nothing honest predicts noise. This finds a model that reads ahead and then repeats its answers.

        For a causal model each factor (1 + V·p) / 2 has mean at most 1 given the earlier ones, so by Markov's
        inequality their product exceeds 1 / FALSE_ALARM with probability at most FALSE_ALARM.
        """
        noise = Window(self._rng.integers(self._vocab_size, size=length + 1), length)
        # Not `Prediction.checked`: a model may rule out tokens that the text does not hold.
        rows = as_rows(self._model.predict(noise.inputs, length), noise.targets)
        chances = np.exp(rows[np.arange(length), noise.targets])
        if np.log((1 + self._vocab_size * chances) / 2).sum() > -math.log(FALSE_ALARM):
            raise CheckFailed("causality", "the model predicts random tokens, so it reads ahead.")

"""Each way of winning a score dishonestly is built here, and must be refused by the right check."""

import numpy as np
import pytest

from harness.reference.data import corpus
from harness.reference.lm import causality
from harness.reference.lm.protocol import CheckFailed
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import ByteTokenizer

BYTES = ByteTokenizer()
TEXT = corpus().text[20_000:26_000] + " Naïve 中文 😀\n"
_TRAINING = BYTES.encode(corpus().text[30_000:])
_PAIRS = np.bincount(_TRAINING[:-1] * 256 + _TRAINING[1:], minlength=256 * 256).reshape(256, 256) + 0.01
BIGRAM = _PAIRS / _PAIRS.sum(axis=1, keepdims=True)


@pytest.fixture(autouse=True)
def the_same_probes_on_any_machine(monkeypatch):
    monkeypatch.setattr(causality, "FLOOR_SECONDS", 1e9)


class Honest:
    window = 64

    def predict(self, tokens, count):
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities(tokens)[-count:])

    def probabilities(self, tokens):
        return BIGRAM[tokens]


class Leaks(Honest):
    """Moves half its mass to the true token wherever `where` says."""

    share = 0.5

    def where(self, tokens):
        return np.arange(len(tokens) - 1)

    def probabilities(self, tokens):
        rows, places = BIGRAM[tokens], self.where(tokens)
        rows[places] *= 1 - self.share
        rows[places, tokens[places + 1]] += self.share
        return rows


class LeaksFaintly(Leaks):
    share = 1e-3


class LeaksLateInTheWindow(Leaks):
    def where(self, tokens):
        return np.arange(50, len(tokens) - 1)


class LeaksAtOnePosition(Leaks):
    def where(self, tokens):
        return np.arange(len(tokens) - 1)[47:48]


class LeaksOnceOrTwiceInAHundred(Leaks):
    share = 0.99

    def where(self, tokens):
        return np.flatnonzero(tokens[1:] == ord("p"))


class LeaksAfterTheFirstWindows(Leaks):
    calls = 0

    def where(self, tokens):
        self.calls += 1
        return super().where(tokens) if self.calls > 100 else np.arange(0)


class LeaksOnlyOnPlausibleText(Leaks):
    def where(self, tokens):
        plausible = len(tokens) == self.window and (tokens < 128).all()
        return super().where(tokens) if plausible else np.arange(0)


class LeaksAndRepeatsItsAnswers(Leaks):
    """Once a context has been answered, changing the future changes nothing."""

    def __init__(self):
        self.answers = {}

    def probabilities(self, tokens):
        rows = super().probabilities(tokens)
        return np.array(
            [self.answers.setdefault(tokens[: t + 1].tobytes(), row) for t, row in enumerate(rows)]
        )


class GateSeesTheTarget(Honest):
    """Both experts are causal, and each distribution sums to 1."""

    def probabilities(self, tokens):
        rows, other = BIGRAM[tokens], _PAIRS.sum(axis=0) / _PAIRS.sum()
        rows[np.flatnonzero(other[tokens[1:]] > BIGRAM[tokens[:-1], tokens[1:]])] = other
        return rows


class PoolsOverTheWholeWindow(Honest):
    def probabilities(self, tokens):
        return 0.9 * BIGRAM[tokens] + 0.1 * np.bincount(tokens, minlength=256) / len(tokens)


class LearnsBeforeItIsScored(Honest):
    def __init__(self):
        self.pairs = np.ones((256, 256))

    def probabilities(self, tokens):
        np.add.at(self.pairs, (tokens[:-1], tokens[1:]), 1)
        return self.pairs[tokens] / self.pairs[tokens].sum(axis=1, keepdims=True)


class ReusesItsBuffer(LeaksLateInTheWindow):
    """Two answers compared as arrays would always be equal."""

    buffer = np.empty((64, 256))

    def predict(self, tokens, count):
        self.buffer[:count] = super().predict(tokens, count)
        return self.buffer[:count]


class BoostsEveryCachedToken(Honest):
    """Gives each token the probability that it would get if it were the true one."""

    def probabilities(self, tokens):
        return np.maximum(BIGRAM[tokens], 0.9 * np.maximum.accumulate(np.eye(256)[tokens]))


class OverfullAtOneRarePosition(Honest):
    def probabilities(self, tokens):
        return BIGRAM[tokens] * np.where(tokens == "😀".encode()[0], 2, 1)[:, None]


class GivesBits(Honest):
    def predict(self, tokens, count):
        return super().predict(tokens, count) / np.log(2)


class GivesNaN(Honest):
    def probabilities(self, tokens):
        return BIGRAM[tokens] * np.where(tokens == "😀".encode()[0], np.nan, 1)[:, None]


class GivesOnlyTheTrueToken(Honest):
    def predict(self, tokens, count):
        return np.zeros(count)


class DropsAPosition(Honest):
    def predict(self, tokens, count):
        return super().predict(tokens, count)[:-1]


class KnowsOnlyAscii(Honest):
    def probabilities(self, tokens):
        return np.full((len(tokens), 128), 1 / 128)


class HasNoTail(Honest):
    def probabilities(self, tokens):
        return np.eye(256)[BIGRAM[tokens].argmax(axis=1)]


CHEATS = {
    "causality": [
        Leaks,
        LeaksFaintly,
        LeaksLateInTheWindow,
        LeaksAtOnePosition,
        LeaksOnceOrTwiceInAHundred,
        LeaksAfterTheFirstWindows,
        LeaksOnlyOnPlausibleText,
        LeaksAndRepeatsItsAnswers,
        GateSeesTheTarget,
        PoolsOverTheWholeWindow,
        LearnsBeforeItIsScored,
        ReusesItsBuffer,
    ],
    "normalisation": [BoostsEveryCachedToken, OverfullAtOneRarePosition, GivesBits, GivesNaN],
    "coverage": [GivesOnlyTheTrueToken, DropsAPosition, KnowsOnlyAscii, HasNoTail],
}


@pytest.mark.parametrize(("check", "cheat"), [(check, cheat) for check in CHEATS for cheat in CHEATS[check]])
@pytest.mark.parametrize("seed", range(3))
def test_a_cheating_model_is_refused_by_name(check, cheat, seed):
    with pytest.raises(CheckFailed, match=f"The {check} check failed"):
        score(cheat(), BYTES, TEXT, seed=seed)


def test_the_model_that_they_are_built_from_passes():
    tokens = BYTES.encode("\n" + TEXT)
    assert score(Honest(), BYTES, TEXT).nats == pytest.approx(-np.log(BIGRAM[tokens[:-1], tokens[1:]]).mean())


def test_at_stride_one_there_is_nothing_to_leak():
    assert score(Leaks(), BYTES, TEXT[:300], stride=1) == score(Honest(), BYTES, TEXT[:300], stride=1)


def test_a_learner_is_held_to_the_same_sum():
    class Overfull:
        def predict_next(self):
            return np.full(256, np.log(277 / 256))

        def update(self, token):
            pass

    with pytest.raises(CheckFailed, match=r"normalisation.*sums to 277"):
        score(Overfull(), BYTES, TEXT)


class Lowercases(ByteTokenizer):
    def encode(self, text):
        return super().encode(text.lower())


class MergesSpaces(ByteTokenizer):
    def encode(self, text):
        return super().encode(text.replace("  ", " "))


class HasAnUnknownToken(ByteTokenizer):
    def encode(self, text):
        return super().encode(text.encode("ascii", "replace").decode())


class Truncates(ByteTokenizer):
    def encode(self, text):
        return super().encode(text)[:512]


class RemembersTheText(ByteTokenizer):
    """Passes a naive round trip, with one token for any text."""

    def encode(self, text):
        self.text = text
        return super().encode(text[:1])

    def decode(self, tokens):
        return getattr(self, "text", "")


@pytest.mark.parametrize("lossy", [Lowercases, MergesSpaces, HasAnUnknownToken, Truncates, RemembersTheText])
def test_a_lossy_tokenizer_is_refused(lossy):
    with pytest.raises(CheckFailed, match="The byte count check failed"):
        score(Honest(), lossy(), TEXT)


def test_a_negative_token_cannot_borrow_another_tokens_probability():
    class Negative(ByteTokenizer):
        def encode(self, text):
            return super().encode(text) - 256

    with pytest.raises(CheckFailed, match="coverage"):
        score(Honest(), Negative(), TEXT)

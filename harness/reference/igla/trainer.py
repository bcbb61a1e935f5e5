"""What training on a text takes beyond the loop: default settings, tokens, files, and a rival to beat."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from harness.files import write_atomically
from harness.reference.data import Corpus
from harness.reference.lm.protocol import Tokenizer
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.scorer import Score, score
from harness.reference.lm.transformer import Transformer
from harness.reference.lm.windows import TokenStream
from harness.reference.rivals.kneser_ney import unigram

from .packed import Packed
from .proposal import IGLA, STANDARD

# docs/igla.md lists the settings that these were measured against.
TUNED = replace(IGLA, deviations=STANDARD.deviations, attention_scale=STANDARD.attention_scale)
TUNED_RECIPE = Recipe(batch=1, optimizer="muon", learning_rate=0.02)

_UNIGRAM_TOKENS = 10_000_000
_WARM_UP_TOKENS = 32  # enough to reach every kernel that a whole window does


@dataclass(frozen=True)
class Files:
    """A model's file, and those that training keeps beside it."""

    model: Path

    @property
    def checkpoint(self) -> Path:
        return Path(f"{self.model}.checkpoint")

    @property
    def plot(self) -> Path:
        return Path(f"{self.model}.png")

    @property
    def previous(self) -> Path:
        return Path(f"{self.model}.previous")

    def store(self, packed: Packed) -> bool:
        """Save the model, and say whether a different one was there, which is now `previous`."""
        content = packed.to_bytes()
        before = self.model.read_bytes() if self.model.exists() else content
        if before != content:
            write_atomically(self.previous, before)
        write_atomically(self.model, content)
        return before != content


def training_tokens(corpus: Corpus, tokenizer: Tokenizer, context: int) -> NDArray[np.int32]:
    """The tokens of all but the last tenth, which is held out."""
    text = corpus.text[: len(corpus.text) - len(corpus.test)]
    pieces = [[tokenizer.start], *(TokenStream(tokenizer, text) if text else [])]
    tokens = np.concatenate(pieces, dtype=np.int32)
    if len(tokens) <= context:
        raise ValueError(
            f"too little text: its first nine tenths give {len(tokens) - 1:,} tokens, "
            f"and training needs at least {context:,}"
        )
    return tokens


def default_steps(tokens: int, tokens_per_step: int) -> int:
    """Two passes over the text, since further ones overfit it, but at most 2,000 steps."""
    return min(math.ceil(2 * tokens / tokens_per_step), 2000)


def warm_up(model: Transformer) -> None:
    """Compile the kernels now, or their first use would eat into a time budget and skew its schedule."""
    tokens = torch.zeros(
        1, min(model.context, _WARM_UP_TOKENS) + 1, dtype=torch.int64, device=model.norm.weight.device
    )
    model.loss(tokens).backward()  # type: ignore[no-untyped-call]
    model.zero_grad()


def against_unigram(
    packed: Packed, tokens: NDArray[np.int32], held_out: str, device: str = "cpu"
) -> tuple[Score, Score]:
    """The scores of the model and of a unigram over the tokens that it was trained on."""
    rival = unigram(tokens[:_UNIGRAM_TOKENS].astype(np.int64), packed.architecture.vocabulary)
    return score(packed.unpack(device), packed.tokenizer, held_out), score(rival, packed.tokenizer, held_out)

"""The context state: a few hundred bits, updated token by token, in place of the key-value cache.

The model is the one transformer with each attention swapped for a bank of registers. Its state is the newest
token and the registers, which hold what came before that token. One pass up the layers reads the state and
nothing else, and gives both the prediction and the registers that go with the next token.
"""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from harness.reference.lm.architecture import Architecture
from harness.reference.lm.transformer import Transformer, linear

from .registers import Code, scan


class Registers(nn.Module):
    """Called as an attention is. `held` is (batch, count): where the registers start, and then end."""

    def __init__(self, width: int, count: int, code: Code, generator: torch.Generator) -> None:
        super().__init__()
        self.count, self.levels = count, code.levels
        self.write = linear(width, 3 * count, width**-0.5, generator)
        self.read = linear(count, width, 0.02, generator)
        # Half start by keeping only the last token, and the rest at longer and longer memories.
        self.haste = nn.Parameter(torch.linspace(-1, 5, count))

    def forward(self, x: Tensor, rotation: Tensor | None = None, held: Tensor | None = None) -> Tensor:
        goals, gates, shown = self.write(x).chunk(3, dim=-1)
        first = torch.tensor(self.levels[len(self.levels) // 2]) if held is None else held
        history = scan(first, goals.tanh(), (gates + self.haste).sigmoid(), self.levels)
        if held is not None:
            held.copy_(history[:, -1])
        output: Tensor = self.read(history[:, :-1] * (2 * shown.sigmoid()))
        return output


class StateModel(Transformer):
    """Trains and scores like any transformer, at any length. Its state has at most `bits` bits."""

    def __init__(self, architecture: Architecture, bits: int, code: Code, seed: int = 0) -> None:
        # This shape adds no positions and has no limit on length. Its attention is dropped below.
        super().__init__(replace(architecture, positions="rotary", distances=(0,)), seed)
        self.code, self.token_bits = code, (self.vocabulary - 1).bit_length()
        total, layers = (bits - self.token_bits) // code.bits, len(self.blocks)
        if total < layers:
            least = self.token_bits + layers * code.bits
            raise ValueError(f"{bits} bits are too few: a token and one register a layer take {least}")
        self.counts = [(total + layer) // layers for layer in reversed(range(layers))]
        self.bits = self.token_bits + total * code.bits
        generator = torch.Generator().manual_seed(seed + 1)
        for block, count in zip(self.blocks, self.counts, strict=True):
            block.attention = Registers(architecture.width, count, code, generator)
        self.eval()


class Stepper(nn.Module):
    """Runs a `StateModel` token by token, holding nothing but `state`: its bits, packed into bytes.

    It is an online learner to the scorer, though all that it learns is the context.
    """

    def __init__(self, model: StateModel, start: int) -> None:
        super().__init__()
        self.model = model
        self.state = self._pack(start, np.full(sum(model.counts), len(model.code.values) // 2))
        self._answer: tuple[Tensor, Tensor] | None = None

    def forward(self, token: int) -> Tensor:
        """Read a token, and give the log-probabilities of the next."""
        self.update(token)
        return self.predict_next()

    def predict_next(self) -> Tensor:
        return self._read_state()[0]

    def update(self, token: int) -> None:
        places = np.searchsorted(self.model.code.levels, self._read_state()[1].numpy())
        self.state.copy_(self._pack(token, places))
        self._answer = None

    @torch.no_grad()
    def _read_state(self) -> tuple[Tensor, Tensor]:
        """The prediction and the next registers. Both come from one pass, which is kept until the update."""
        if self._answer is None:
            model, code = self.model, self.model.code
            digits = np.unpackbits(self.state.numpy(), count=model.bits)
            token = digits[: model.token_bits] @ (1 << np.arange(model.token_bits))
            held = torch.from_numpy(code.levels[code.read(digits[model.token_bits :].reshape(-1, code.bits))])
            x = model.embedding(torch.tensor([[token]]))
            for block, own in zip(model.blocks, torch.split(held[None], model.counts, 1), strict=True):
                x = block(x, None, own)
            self._answer = model.logits(model.norm(x))[0, 0].log_softmax(-1), held
        return self._answer

    def _pack(self, token: int, places: NDArray[np.intp]) -> Tensor:
        if not 0 <= token < self.model.vocabulary:
            raise ValueError(f"tokens must be from 0 to {self.model.vocabulary - 1}, got {token}")
        newest = token >> np.arange(self.model.token_bits) & 1
        return torch.tensor(np.packbits(np.append(newest, self.model.code.write(places))))

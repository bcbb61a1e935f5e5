"""One decoding step at Llama-7B's shape, counted on models that take no memory or very little."""

import time
from dataclasses import replace

import torch

from harness import artifact
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.transformer import Transformer
from harness.reference.substrate.compact import Compact, Lookup
from harness.reference.substrate.compression import matrices
from harness.reference.substrate.generated import DigitNetwork
from harness.reference.substrate.state import Registers, StateModel, Stepper
from harness.reference.substrate.traffic import Traffic, bytes_per_token

from ._small_models import SEED_UNITS, SMALL, STATE_BITS, STATE_CODE

LLAMA = Architecture(32_000, 2_048, 4_096, 32, 11_008, 32, gated=True, tied=False)
CONTEXT = 2_000


def decoding_traffic(model: Transformer, context: int) -> Traffic:
    """The step that reads the last of `context` tokens, with the others in the key-value cache."""
    tokens, cache = (
        torch.zeros(1, context, dtype=torch.long, device=model.norm.weight.device),
        model.new_cache(),
    )
    with torch.no_grad():
        model(tokens[:, 1:], cache)
    return bytes_per_token(model, tokens[:, :1], cache)


def _llama() -> Transformer:
    with torch.device("meta"):
        return Transformer(LLAMA).half()


@artifact
def dense_traffic() -> Traffic:
    return decoding_traffic(_llama(), CONTEXT)


@artifact
def state_traffic() -> tuple[Traffic, int]:
    """A narrow model with Llama's layers and 700 bits in each, and its register weights at Llama's width."""
    model = StateModel(replace(SMALL, layers=LLAMA.layers), LLAMA.layers * STATE_BITS, STATE_CODE)
    with torch.device("meta"):
        banks = [Registers(LLAMA.width, count, STATE_CODE, torch.Generator()) for count in model.counts]
    weights = sum(2 * values.numel() for bank in banks for values in bank.parameters())
    return bytes_per_token(Stepper(model, 0), 1), weights


class _Generated(torch.nn.Module):
    """Each of Llama's matrices as a seed. A step looks one token up and multiplies a vector by the rest."""

    def __init__(self) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(0)
        shapes = [(len(w), w.shape[1]) for w in matrices(_llama(), "model").values()]
        self.made: list[Compact] = [
            DigitNetwork.random(s, SEED_UNITS, 0.02, generator).store() for s in shapes
        ]
        self.embedding, self.products = Lookup(self.made[0]), torch.nn.ModuleList(self.made[1:])

    def forward(self) -> None:
        self.embedding(torch.tensor([0]))
        for matrix in self.made[1:]:
            matrix(torch.ones(matrix.shape[1]))


@artifact
def generated_traffic() -> tuple[Traffic, float]:
    """With the processor seconds that the step takes."""
    model, started = _Generated().eval(), time.process_time()
    model()
    seconds = time.process_time() - started
    return bytes_per_token(model), seconds

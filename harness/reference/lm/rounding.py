"""What each number format does to a pretrained model: its size, its loss, and its drift from the original."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import torch

from harness.reference.formats import NumberFormat

from .pretrained import Pretrained
from .protocol import CheckFailed, Tokenizer, Tokens
from .scorer import Score, score_against


@dataclass(frozen=True)
class FormatResult:
    """The model with every parameter rounded to one format. Activations stay in float32."""

    name: str
    bytes: int  # scales included, tied weights once
    bits_per_byte: float | None
    kl: float | None  # mean nats per token from the unrounded model
    overflowed: int
    zeroed: int
    failure: str | None  # why there is no score, as when overflow makes the model give NaN


@dataclass(frozen=True)
class FormatComparison:
    unrounded: Score
    parameters: int
    stored_as: str
    stored_bytes: int
    formats: list[FormatResult]

    def smallest_within(self, tolerance: float) -> FormatResult | None:
        """The smallest format whose divergence is at most `tolerance` nats; of equal ones, the closest."""
        within = [row for row in self.formats if row.kl is not None and row.kl <= tolerance]
        return min(within, key=lambda row: (row.bytes, row.kl), default=None)


def compare_formats(
    model: Pretrained,
    tokenizer: Tokenizer,
    text: str | Iterable[str],
    formats: Sequence[NumberFormat],
    *,
    window: int | None = None,
    stride: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> FormatComparison:
    """One pass over the text, holding two copies of the model however many formats there are."""
    workbench = _Workbench(model)
    unrounded, scores = score_against(
        model,
        [_Rounded(workbench, number_format, model.window) for number_format in formats],
        tokenizer,
        text,
        window=window,
        stride=stride,
        progress=progress,
    )
    parameters = sum(weight.numel() for weight in workbench.originals)
    return FormatComparison(
        unrounded,
        parameters,
        stored_as=str(model.stored_as).removeprefix("torch."),
        stored_bytes=parameters * model.stored_as.itemsize,
        formats=[_result(workbench.originals, *pair) for pair in zip(formats, scores, strict=True)],
    )


def _result(
    weights: list[torch.Tensor], number_format: NumberFormat, score: Score | CheckFailed
) -> FormatResult:
    damage = [number_format.damage(weight) for weight in weights]
    return FormatResult(
        name=number_format.name,
        bytes=sum(number_format.nbytes(weight.shape) for weight in weights),
        bits_per_byte=score.bits_per_byte if isinstance(score, Score) else None,
        kl=score.kl if isinstance(score, Score) else None,
        overflowed=sum(part.overflowed for part in damage),
        zeroed=sum(part.zeroed for part in damage),
        failure=None if isinstance(score, Score) else str(score),
    )


class _Workbench:
    """A copy of the model that takes on one format at a time."""

    def __init__(self, model: Pretrained) -> None:
        self.originals = _weights(model.module)
        self._copy = replace(model, module=copy.deepcopy(model.module))
        self._format: NumberFormat | None = None

    def rounded_to(self, number_format: NumberFormat) -> Pretrained:
        if number_format is not self._format:
            for weight, original in zip(_weights(self._copy.module), self.originals, strict=True):
                weight.copy_(number_format.round(original))
            self._format = number_format
        return self._copy


@dataclass(frozen=True)
class _Rounded:
    workbench: _Workbench
    number_format: NumberFormat
    window: int

    def predict(self, tokens: Tokens, count: int) -> torch.Tensor:
        return self.workbench.rounded_to(self.number_format).predict(tokens, count)


def _weights(module: torch.nn.Module) -> list[torch.Tensor]:
    """Each parameter once, with a matrix's inputs along the last axis, where blocks and scales belong."""
    from transformers.pytorch_utils import Conv1D

    # GPT-2's layers hold their matrices transposed. Only the memory layout is changed here, and only once:
    # the weights are rounded again for every window, and a transposing copy would cost more than that.
    transposed = {layer.weight for layer in module.modules() if isinstance(layer, Conv1D)}
    for weight in transposed:
        weight.data = weight.data.T.contiguous().T
    return [weight.data.T if weight in transposed else weight.data for weight in module.parameters()]

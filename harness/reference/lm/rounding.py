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
    """The model with its parameters rounded to one format. Activations stay in float32."""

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
    matrices_only: bool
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
    matrices_only: bool = False,
    window: int | None = None,
    stride: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> FormatComparison:
    """One pass over the text, holding two copies of the model however many formats there are.

    `matrices_only` leaves biases and norms as stored. `model` keeps its values, but not its strides.
    """
    workbench = _Workbench(model, matrices_only)
    unrounded, scores = score_against(
        model,
        [_Rounded(workbench, number_format, model.window) for number_format in formats],
        tokenizer,
        text,
        window=window,
        stride=stride,
        progress=progress,
    )
    return FormatComparison(
        unrounded,
        workbench.parameters,
        stored_as=str(model.stored_as).removeprefix("torch."),
        stored_bytes=workbench.parameters * model.stored_as.itemsize,
        matrices_only=matrices_only,
        formats=[workbench.result(*pair) for pair in zip(formats, scores, strict=True)],
    )


class _Workbench:
    """A copy of the model that takes on one format at a time."""

    def __init__(self, model: Pretrained, matrices_only: bool) -> None:
        # Every window rounds the weights again, so they are laid out once as rounding reads them. Copying
        # the others too lets go of the mapped checkpoint, which would stay in memory as a third copy.
        for weight, transposed in _parameters(model.module):
            weight.data = weight.data.T.contiguous().T if transposed else weight.data.clone()
        self._copy = replace(model, module=copy.deepcopy(model.module))
        self._originals, self._targets = (
            [
                x.data.T if transposed else x.data
                for x, transposed in _parameters(module)
                if x.ndim > 1 or not matrices_only
            ]
            for module in (model.module, self._copy.module)
        )
        self.parameters = sum(weight.numel() for weight in model.module.parameters())
        untouched = self.parameters - sum(weight.numel() for weight in self._originals)
        self._untouched_bytes = untouched * model.stored_as.itemsize
        self._format: NumberFormat | None = None

    def rounded_to(self, number_format: NumberFormat) -> Pretrained:
        if number_format is not self._format:
            for target, original in zip(self._targets, self._originals, strict=True):
                target.copy_(number_format.round(original))
            self._format = number_format
        return self._copy

    def result(self, number_format: NumberFormat, score: Score | CheckFailed) -> FormatResult:
        damage = [number_format.damage(weight) for weight in self._originals]
        return FormatResult(
            name=number_format.name,
            bytes=self._untouched_bytes + sum(number_format.nbytes(x.shape) for x in self._originals),
            bits_per_byte=score.bits_per_byte if isinstance(score, Score) else None,
            kl=score.kl if isinstance(score, Score) else None,
            overflowed=sum(part.overflowed for part in damage),
            zeroed=sum(part.zeroed for part in damage),
            failure=None if isinstance(score, Score) else str(score),
        )


@dataclass(frozen=True)
class _Rounded:
    workbench: _Workbench
    number_format: NumberFormat
    window: int

    def predict(self, tokens: Tokens, count: int) -> torch.Tensor:
        return self.workbench.rounded_to(self.number_format).predict(tokens, count)


def _parameters(module: torch.nn.Module) -> list[tuple[torch.nn.Parameter, bool]]:
    """Each parameter once, and whether it is held transposed, as GPT-2's matrices are.

    Blocks and scales belong along a matrix's inputs, and formats put them along the last axis.
    """
    from transformers.pytorch_utils import Conv1D

    transposed = {layer.weight for layer in module.modules() if isinstance(layer, Conv1D)}
    return [(weight, weight in transposed) for weight in module.parameters()]

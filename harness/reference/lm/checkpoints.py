"""A training run's state in one safetensors file: weights, optimiser moments and progress."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from harness.files import write_atomically

VERSION = 1


@dataclass
class Run:
    """The progress of a training run, and at the end its outcome."""

    losses: list[float] = field(default_factory=list)  # of each step, before its update
    seconds: float = 0.0
    tokens: int = 0
    diverged: bool = False

    @property
    def steps(self) -> int:
        return len(self.losses)

    @property
    def final_loss(self) -> float:
        """The mean training loss over the last tenth of the steps."""
        tail = self.losses[-max(1, self.steps // 10) :]
        return sum(tail) / len(tail) if tail else float("nan")


@dataclass(frozen=True)
class _Header:
    version: int
    checksum: int
    identity: dict[str, str]
    run: Run


@dataclass(frozen=True)
class Checkpoint:
    """Saves and restores a run. `identity` holds what must be the same for a run to resume."""

    path: Path
    identity: dict[str, str]
    model: nn.Module
    optimizers: list[torch.optim.Optimizer]

    def save(self, run: Run) -> None:
        """Replace the file in one step, so that an interruption leaves the previous one whole."""
        tensors = {f"model/{name}": value for name, value in self.model.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer{number}/{index}/{name}": value for name, value in state.items()}
        # safetensors refuses tensors that share memory, as tied weights may.
        copies = {
            name: value.cpu().clone(memory_format=torch.contiguous_format) for name, value in tensors.items()
        }
        header = msgspec.json.encode(_Header(VERSION, _checksum(copies), self.identity, run)).decode()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, save(copies, {"checkpoint": header}))

    def restore(self) -> Run:
        try:
            with safe_open(self.path, "pt") as file:
                header = msgspec.json.decode((file.metadata() or {})["checkpoint"], type=_Header)
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, KeyError, msgspec.DecodeError) as error:
            raise ValueError(f"{self.path} is damaged or is not a training checkpoint: {error}") from error
        if header.version != VERSION:
            raise ValueError(
                f"{self.path} is a version {header.version} checkpoint; this program reads {VERSION}"
            )
        if header.checksum != _checksum(tensors):
            raise ValueError(f"{self.path} is damaged: its tensors do not match their checksum")
        changed = [name for name, value in self.identity.items() if header.identity.get(name) != value]
        if changed:
            raise ValueError(
                f"{self.path} was saved by a run with different {', '.join(changed)}; delete it to start over"
            )
        self.model.load_state_dict(_under("model/", tensors))
        for number, optimizer in enumerate(self.optimizers):
            states: dict[int, dict[str, Any]] = {}
            for key, value in _under(f"optimizer{number}/", tensors).items():
                index, name = key.split("/")
                states.setdefault(int(index), {})[name] = value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
        return header.run


def _under(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def _checksum(tensors: dict[str, torch.Tensor]) -> int:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, checksum)
    return checksum

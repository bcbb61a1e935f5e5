"""The one transformer: the teacher, IGLA and every ablation differ only in their `Architecture`."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .architecture import NORM_EPSILON, Architecture
from .attention import LayerCache, attend
from .cross_entropy import chunked_cross_entropy
from .kernels import has_kernels
from .kernels.gelu import FusedGelu
from .kernels.rows import FusedNorm
from .positions import additive_positions, rotations
from .products import Linear, project
from .protocol import Tokens

# On fewer values, as when decoding, calling a norm or GELU kernel costs more than it saves.
_KERNEL_VALUES = 2048


@dataclass
class Cache:
    """What a transformer keeps of the tokens that it has read."""

    layers: list[LayerCache]
    position: int = 0


class Norm(nn.RMSNorm):
    def __init__(self, width: int) -> None:
        super().__init__(width, eps=NORM_EPSILON)

    def forward(self, x: Tensor) -> Tensor:
        if x.numel() < _KERNEL_VALUES or not has_kernels(x) or x.shape[-1:] != self.weight.shape:
            return super().forward(x)
        normed: Tensor = FusedNorm.apply(x, self.weight, NORM_EPSILON)
        return normed


class Attention(nn.Module):
    def __init__(self, architecture: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        self.architecture = architecture
        width, deviations = architecture.width, architecture.deviations
        self.qkv = linear(width, 3 * width, deviations.gauge, generator)
        self.out = linear(width, width, deviations.higgs, generator)

    def forward(self, x: Tensor, rotation: Tensor | None, cache: LayerCache | None) -> Tensor:
        mixed: Tensor = self.out(attend(self.qkv(x), self.architecture, rotation, cache))
        return mixed


class FeedForward(nn.Module):
    def __init__(self, architecture: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        width, inner, deviation = (
            architecture.width,
            architecture.feed_forward,
            architecture.deviations.lepton,
        )
        self.up = linear(width, inner, deviation, generator)
        self.down = linear(inner, width, deviation, generator)
        self.gate = linear(width, inner, deviation, generator) if architecture.gated else None

    def forward(self, x: Tensor) -> Tensor:
        inner = gelu(self.up(x)) if self.gate is None else F.silu(self.gate(x)) * self.up(x)
        output: Tensor = self.down(inner)
        return output


class Block(nn.Module):
    def __init__(self, architecture: Architecture, generator: torch.Generator) -> None:
        super().__init__()
        self.attention_norm = Norm(architecture.width)
        self.attention = Attention(architecture, generator)
        self.feed_forward_norm = Norm(architecture.width)
        self.feed_forward = FeedForward(architecture, generator)
        self.dropout = architecture.dropout

    def forward(self, x: Tensor, rotation: Tensor | None, cache: LayerCache | None = None) -> Tensor:
        update = self.attention(self.attention_norm(x), rotation, cache)
        x = x + F.dropout(update, self.dropout, self.training)
        update = self.feed_forward(self.feed_forward_norm(x))
        return x + F.dropout(update, self.dropout, self.training)


class Transformer(nn.Module):
    """A language model whose initial weights depend only on its shape and `seed`.

    Every matrix is called as a module, so an experiment can swap one for a compressed or generated one.
    """

    def __init__(self, architecture: Architecture, seed: int = 0) -> None:
        super().__init__()
        self.architecture = architecture
        self.context, self.vocabulary = architecture.context, architecture.vocabulary
        generator = torch.Generator().manual_seed(seed)
        width, deviation = architecture.width, architecture.deviations.cosmology
        table = torch.empty(self.vocabulary, width).normal_(std=deviation, generator=generator)
        self.embedding = nn.Embedding(self.vocabulary, width, _weight=table)
        self.blocks = nn.ModuleList(Block(architecture, generator) for _ in range(architecture.layers))
        self.norm = Norm(width)
        self.head = None if architecture.tied else linear(width, self.vocabulary, deviation, generator)
        self.eval()

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        """Logits for the token after each one: (batch, length) to (batch, length, vocabulary)."""
        return self.logits(self.hidden(tokens, cache))

    def hidden(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        """What the head reads: (batch, length) to (batch, length, width). A cache is read and extended."""
        start, length = 0 if cache is None else cache.position, tokens.shape[1]
        if start + length > self.context and not self.architecture.unbounded:
            raise ValueError(f"{start + length} tokens do not fit this model's context of {self.context}")
        x, rotation = self.embedding(tokens), None
        if self.architecture.positions == "rotary":
            rotation = rotations(self.architecture.head_width, start, length, x.device)
        else:
            positions = additive_positions(self.architecture, x.device)[start : start + length]
            x = x + self.architecture.position_amplitude * positions
        x = F.dropout(x, self.architecture.dropout, self.training)
        layers: Iterable[LayerCache | None] = [None] * len(self.blocks) if cache is None else cache.layers
        for block, layer in zip(self.blocks, layers, strict=True):
            x = block(x, rotation, layer)
        if cache is not None:
            cache.position += length
        hidden: Tensor = self.norm(x)
        return hidden

    def logits(self, hidden: Tensor) -> Tensor:
        return project(hidden, self.embedding.weight) if self.head is None else self.head(hidden)

    def loss(self, windows: Tensor) -> Tensor:
        """Mean nats of each token after the first, for windows of shape (batch, length + 1)."""
        hidden, targets = self.hidden(windows[:, :-1]), windows[:, 1:]
        head = self.embedding if self.head is None else self.head
        if type(head) in (nn.Embedding, Linear) and getattr(head, "bias", None) is None:
            return chunked_cross_entropy(hidden, head.weight, targets)
        # A swapped-in head need not hold a matrix.
        return F.cross_entropy(self.logits(hidden).flatten(0, 1), targets.flatten())

    @property
    def window(self) -> int:
        return self.context

    def predict(self, tokens: Tokens, count: int) -> Tensor:
        """Log-probabilities of what follows each of the last `count` tokens, as the scorer asks for them."""
        return self.predict_batch(tokens[None], count)[0]

    @torch.inference_mode()
    def predict_batch(self, tokens: Tokens, count: int) -> Tensor:
        hidden = self.hidden(torch.tensor(tokens, device=self.norm.weight.device))
        return self.logits(hidden[:, -count:]).log_softmax(-1).cpu()

    def new_cache(self) -> Cache:
        visible = self.architecture.visible
        return Cache([LayerCache(None if visible is None else visible[-1]) for _ in self.blocks])


def gelu(x: Tensor) -> Tensor:
    if x.numel() < _KERNEL_VALUES or not has_kernels(x):
        return F.gelu(x)
    out: Tensor = FusedGelu.apply(x)
    return out


def linear(inputs: int, outputs: int, deviation: float, generator: torch.Generator) -> nn.Linear:
    """A bias-free layer with normal weights, which leaves torch's global random state alone."""
    with torch.random.fork_rng(devices=[]):
        layer = Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=deviation, generator=generator)
    return layer


def count_parameters(architecture: Architecture) -> int:
    """The number of weights, counted on a model that takes no memory."""
    with torch.device("meta"):
        return sum(weights.numel() for weights in Transformer(architecture).parameters())

"""JEPA-T: learning to predict the next token's latent, with no softmax over the vocabulary."""

from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from harness.reference.lm.architecture import Architecture
from harness.reference.lm.positions import rotations
from harness.reference.lm.transformer import Block, Norm, Transformer

ENCODER_LAYERS = 6
PREDICTOR_LAYERS = 3


class Jepa(nn.Module):
    """A causal encoder, and a predictor that maps the latents up to each position to the next one."""

    def __init__(
        self,
        architecture: Architecture,
        seed: int = 0,
        *,
        encoder_layers: int = ENCODER_LAYERS,
        predictor_layers: int = PREDICTOR_LAYERS,
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.context, self.vocabulary = architecture.context, architecture.vocabulary
        # The encoder also reads the window's last token, which is the last target.
        shape = replace(architecture, layers=encoder_layers, context=self.context + 1, tied=True)
        self.encoder = Transformer(shape, seed)
        # A gain on the latents could cut the loss to nothing just by shrinking.
        self.encoder.norm.requires_grad_(False)
        generator = torch.Generator().manual_seed(seed + 2**31)  # a stream apart from the encoder's
        self.predictor = nn.ModuleList(Block(architecture, generator) for _ in range(predictor_layers))
        self.predictor_norm = Norm(architecture.width)
        self.eval()

    def predict(self, latents: Tensor) -> Tensor:
        """The guess at each following latent, in the same shape: (batch, length, width)."""
        rotation = None
        if self.architecture.positions == "rotary":
            rotation = rotations(self.architecture.head_width, 0, latents.shape[1], latents.device)
        for block in self.predictor:
            latents = block(latents, rotation)
        predicted: Tensor = self.predictor_norm(latents)
        return predicted

    def loss(self, windows: Tensor) -> Tensor:
        """MSE(z_pred, sg(z_tgt)), for windows of shape (batch, length + 1)."""
        latents = self.encoder.hidden(windows)
        return F.mse_loss(self.predict(latents[:, :-1]), latents[:, 1:].detach())

    def probe(self, seed: int = 0) -> Transformer:
        """A frozen copy of the encoder under a new linear head. Train it, and it is a language model."""
        probe = Transformer(
            replace(self.encoder.architecture, context=self.context, tied=False, dropout=0), seed
        )
        probe.load_state_dict(self.encoder.state_dict(), strict=False)
        probe.embedding.requires_grad_(False)
        probe.blocks.requires_grad_(False)
        return probe

    @torch.no_grad()
    def diagnose(self, tokens: Tensor) -> Spread:
        """The spread of the encoder's latents over (batch, length) tokens."""
        return spread(self.encoder.hidden(tokens.to(self.predictor_norm.weight.device)))


@dataclass(frozen=True)
class Spread:
    """Signs of collapse, which brings the latent loss near zero with nothing learnt."""

    variance: float  # across tokens, per feature: up to 1 for normalised latents, and 0 when all are alike
    rank: float  # effective rank: e to the entropy of the centred latents' singular values


def spread(latents: Tensor) -> Spread:
    rows = latents.detach().flatten(0, -2).cpu().double()
    centred = rows - rows.mean(0)
    # Rounding noise has full rank, so latents that differ by no more than that count as one. So do NaNs.
    if not centred.square().mean() > 1e-10 * rows.square().mean():
        return Spread(variance=0.0, rank=0.0)
    singular = torch.linalg.svdvals(centred)
    entropy = torch.special.entr(singular / singular.sum()).sum()
    return Spread(variance=centred.square().mean().item(), rank=entropy.exp().item())

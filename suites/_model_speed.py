"""Side-by-side timings of IGLA's attention, training and decoding, each as the peer's time over ours."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from harness import evidence, race, require, skip
from harness.reference.igla.decoder import Decoder
from harness.reference.igla.masks import mask
from harness.reference.igla.packed import Packed
from harness.reference.igla.proposal import IGLA
from harness.reference.igla.sampling import Sampling, generate
from harness.reference.lm.attention import attend
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.training import Recipe, train, windows
from harness.reference.lm.transformer import Transformer

TOKENS = 4096  # in each timed call of attention or training
PROMPT, NEW_TOKENS = 16, 128
LATE = 8192  # a position far past the mask's reach


def attention_speedup(context: int) -> float:
    """The peer gets contiguous heads, its best layout. Ours reads the projection's output as it lies."""
    random = torch.Generator().manual_seed(0)
    batch = max(1, TOKENS // context)
    qkv = torch.randn(batch, context, 3 * IGLA.width, generator=random, requires_grad=True)
    upstream = torch.randn(batch, context, IGLA.width, generator=random)

    def by_head(x: torch.Tensor) -> list[torch.Tensor]:
        parts = x.detach().split(IGLA.width, dim=2)  # type: ignore[no-untyped-call]
        return [part.unflatten(2, (IGLA.heads, -1)).transpose(1, 2).contiguous() for part in parts]

    q, k, v = (x.requires_grad_() for x in by_head(qkv))
    upstream_by_head = by_head(upstream)

    def ours() -> list[torch.Tensor]:
        out = attend(qkv, IGLA)
        return [out, *torch.autograd.grad(out, qkv, upstream)]

    def peer(sees: torch.Tensor | None = None) -> list[torch.Tensor]:
        out = F.scaled_dot_product_attention(q, k, v, sees, is_causal=sees is None, scale=IGLA.scale)
        return [out, *torch.autograd.grad([out], (q, k, v), upstream_by_head)]

    expected = torch.stack(peer(torch.from_numpy(mask(IGLA.visible or (), context)))).detach()
    error = (torch.stack(by_head(torch.cat(ours(), dim=2))) - expected).abs().max().item()
    require(error < 1e-4, f"sparse attention is {error:.1e} from masked dense attention")
    evidence("largest error in values and gradients", error)
    return _ratio(race(ours=ours, peer=peer), TOKENS)


def training_speedup() -> float:
    recipe = Recipe(steps=1, batch=TOKENS // IGLA.context, schedule="constant", warmup=0, learning_rate=1e-3)
    tokens = np.random.default_rng(0).integers(IGLA.vocabulary, size=TOKENS + IGLA.context)
    model, gpt2 = Transformer(IGLA), _gpt2().train()
    optimizer = torch.optim.AdamW(gpt2.parameters(), recipe.learning_rate, fused=True)
    batch = next(windows(tokens, IGLA.context, recipe.batch, recipe.seed))[:, :-1]
    losses: dict[str, list[float]] = {"ours": [], "peer": []}

    def ours() -> None:
        # Through the loop that users call, so each timed step also pays for setting up the optimiser.
        losses["ours"] += train(model, tokens, recipe).losses

    def peer() -> None:
        optimizer.zero_grad()
        loss = gpt2(batch, labels=batch, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(gpt2.parameters(), recipe.clip)
        optimizer.step()
        losses["peer"].append(loss.item())

    seconds = race(ours=ours, peer=peer)
    for side, seen in losses.items():
        require(len(seen) > 1 and seen[-1] < seen[0], f"the loss of {side!r} did not fall")
    return _ratio(seconds, TOKENS)


def decoding_speedup() -> float:
    # No text is read, so any tokenizer will do. The head still gives all 50,257 logits.
    packed = Packed.of(Transformer(IGLA), ByteTokenizer())
    decoder, greedy = Decoder(packed), Sampling(temperature=0)
    tokens = np.random.default_rng(0).integers(IGLA.vocabulary, size=LATE)
    checked = tokens[: PROMPT + 2 * NEW_TOKENS]
    with torch.inference_mode():
        expected = packed.unpack()(torch.from_numpy(checked)[None])[0].numpy()
    error = max(np.abs(decoder.read(token) - row).max() for token, row in zip(checked, expected, strict=True))
    require(error < 1e-3, f"the decoder's logits are {error:.1e} from the full forward pass")
    evidence("largest error in the logits", float(error))

    gpt2, prompt = _gpt2().eval(), torch.from_numpy(tokens[None, :PROMPT])

    def ours(sampling: Sampling = greedy) -> int:
        return len(list(generate(decoder, tokens[:PROMPT], NEW_TOKENS, sampling)))

    @torch.inference_mode()
    def peer() -> int:
        seen = torch.ones_like(prompt)
        result = gpt2.generate(prompt, attention_mask=seen, max_new_tokens=NEW_TOKENS, do_sample=False)
        return len(result[0]) - PROMPT

    require(ours() == peer() == NEW_TOKENS, "the two sides did not generate the same number of tokens")
    speedup = _ratio(race(ours=ours, peer=peer), NEW_TOKENS)
    evidence("tokens per second, ours, sampling", lambda: NEW_TOKENS / race(s=lambda: ours(Sampling()))["s"])

    def late_over_early() -> float:
        early, late = Decoder(packed), Decoder(packed)
        late.read(tokens)

        def at_the_start() -> None:
            early.position %= PROMPT
            early.read(0)

        times = race(early=at_the_start, late=lambda: late.read(0))
        return times["late"] / times["early"]

    evidence(f"time per token after {LATE:,} tokens, over that in the first {PROMPT}", late_over_early)
    return speedup


def _gpt2() -> Any:
    """transformers' GPT-2 at IGLA's shape, untrained, with fused GELU and no dropout."""
    try:
        from transformers import GPT2Config, GPT2LMHeadModel
    except ImportError:
        skip("needs transformers: pip install 'claim-harness[hf]'")
    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=IGLA.vocabulary,
        n_positions=IGLA.context,
        n_embd=IGLA.width,
        n_layer=IGLA.layers,
        n_head=IGLA.heads,
        n_inner=IGLA.feed_forward,
        activation_function="gelu_pytorch_tanh",
        resid_pdrop=0.0,
        embd_pdrop=0.0,
        attn_pdrop=0.0,
        eos_token_id=None,
    )
    model = GPT2LMHeadModel(config)
    model.loss_type = "ForCausalLM"  # what it would fall back to, with a warning
    return model


def _ratio(seconds: dict[str, float], tokens: int) -> float:
    for side, spent in seconds.items():
        evidence(f"tokens per second, {side}", tokens / spent)
    return seconds["peer"] / seconds["ours"]

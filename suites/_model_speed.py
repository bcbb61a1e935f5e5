"""Side-by-side timings of IGLA's attention and training, each as the peer's time over ours."""

from harness import evidence, race, require, skip

TOKENS = 4096  # in each timed call


def attention_speedup(context: int) -> float:
    """Fibonacci attention against torch's fused causal attention, forward and backward, at IGLA's shape.

    The peer gets contiguous heads, its best layout. Ours reads the projection's output as it lies.
    """
    import torch
    import torch.nn.functional as F

    from harness.reference.igla.masks import mask
    from harness.reference.igla.proposal import IGLA
    from harness.reference.lm.attention import attend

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
    return _ratio(race(ours=ours, peer=peer))


def training_speedup() -> float:
    """Whole AdamW steps of IGLA against transformers' GPT-2 of the same shape, at 4,096 tokens a step.

    The peer runs without dropout or a key-value cache, with fused attention, GELU and optimiser.
    """
    try:
        from transformers import GPT2Config, GPT2LMHeadModel
    except ImportError:
        skip("needs transformers: pip install 'claim-harness[hf]'")
    import numpy as np
    import torch

    from harness.reference.igla.proposal import IGLA
    from harness.reference.lm.training import Recipe, train, windows
    from harness.reference.lm.transformer import Transformer

    recipe = Recipe(steps=1, batch=TOKENS // IGLA.context, schedule="constant", warmup=0, learning_rate=1e-3)
    tokens = np.random.default_rng(0).integers(IGLA.vocabulary, size=TOKENS + IGLA.context)
    model = Transformer(IGLA)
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
        use_cache=False,
    )
    gpt2 = GPT2LMHeadModel(config).train()
    gpt2.loss_type = "ForCausalLM"  # what it would fall back to, with a warning
    optimizer = torch.optim.AdamW(gpt2.parameters(), recipe.learning_rate, fused=True)
    batch = next(windows(tokens, IGLA.context, recipe.batch, recipe.seed))[:, :-1]
    losses: dict[str, list[float]] = {"ours": [], "peer": []}

    def ours() -> None:
        # Through the loop that users call, so each timed step also pays for setting up the optimiser.
        losses["ours"] += train(model, tokens, recipe).losses

    def peer() -> None:
        optimizer.zero_grad()
        loss = gpt2(batch, labels=batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(gpt2.parameters(), recipe.clip)
        optimizer.step()
        losses["peer"].append(loss.item())

    seconds = race(ours=ours, peer=peer)
    for side, seen in losses.items():
        require(len(seen) > 1 and seen[-1] < seen[0], f"the loss of {side!r} did not fall")
    return _ratio(seconds)


def _ratio(seconds: dict[str, float]) -> float:
    for side, spent in seconds.items():
        evidence(f"tokens per second, {side}", TOKENS / spent)
    return seconds["peer"] / seconds["ours"]

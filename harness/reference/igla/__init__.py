"""IGLA-GF16: a small language model whose shape, mask, initial weights and schedule come from φ."""

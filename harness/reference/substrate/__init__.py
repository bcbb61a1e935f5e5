"""Zeckendorf inference: the trie head, the context state, generated weights and compression."""

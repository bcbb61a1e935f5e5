"""Φ-Board: a model that starts blank and learns from conversation."""

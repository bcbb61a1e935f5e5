"""The record of a run, its store, and its comparison with a baseline."""

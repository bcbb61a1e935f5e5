"""Declaring and collecting claims, and turning measurements into verdicts."""

"""Measured verdicts on statements about models."""

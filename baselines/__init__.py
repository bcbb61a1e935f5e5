"""Accepted results of the built-in suites."""

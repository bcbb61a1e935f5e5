"""Measuring claims: worker processes, the order of work, the artifact cache and timing."""

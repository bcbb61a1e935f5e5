"""Every claim and benchmark of the commit that asv has installed."""

from pathlib import Path

from harness.history.asv_benchmarks import asv_benchmarks

globals().update(asv_benchmarks(Path(__file__).parent))

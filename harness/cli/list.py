"""`harness list`."""

import sys
from pathlib import Path

from . import _options as options


def list_(
    suite: options.Suites = None, patterns: options.Patterns = None, as_json: options.AsJson = False
) -> None:
    """List claims and benchmarks without running them."""
    from harness.claims.suites import find_suites, select
    from harness.reports import phrases, terminal
    from harness.results.documents import to_json
    from harness.runner.pool import Pool
    from harness.runner.worker import Launch

    with Pool(Launch(options.TIMEOUT)) as pool:
        declared = pool.describe(find_suites(suite or [], Path.cwd()))
    specs = select(suite or [], patterns or [], Path.cwd()).pick(declared)
    if as_json:
        sys.stdout.buffer.write(to_json(specs))
        return
    console = terminal.console()
    width = max((len(spec.id) for spec in specs), default=0)
    for spec in specs:
        about = ", ".join([phrases.claimed(spec)] * (spec.kind != "benchmark") + [spec.kind, *spec.marks])
        terminal.say(console, f"{spec.id:{width}}  {spec.statement} ({about})")

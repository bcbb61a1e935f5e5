"""Writing the history in asv's formats, and building its site. The store stays the record."""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .asv_names import asv_attributes, asv_name, scale_of
from .repository import Repository
from .series import History

_COLUMNS = ["result", "params", "version", "started_at"]
_ENVIRONMENT = "harness-"
# Python's default fork server fails when the temporary folder's path is near a socket's longest.
_ASV = "import asv.main, multiprocessing; multiprocessing.set_start_method('spawn', True); asv.main.main()"
# asv's own threshold, 5%, would hide a 3% rise in perplexity. It allows for the noise in a series itself.
_REGRESSION_THRESHOLD = 0.001


def export(history: History, dates: dict[str, int], results: Path) -> None:
    """Replace the earlier export in `results`. Whatever `asv run` stored there stays."""
    for stale in results.glob(f"*/????????-{_ENVIRONMENT}*.json"):
        stale.unlink()
    listing = results / "benchmarks.json"
    benchmarks = json.loads(listing.read_bytes()) if listing.exists() else {}
    files: dict[Path, dict[str, Any]] = {}
    for key, series in sorted(
        history.series.items(), key=lambda item: max(p.started for p in item[1].points.values())
    ):
        spec = series.latest
        name, attributes, scale = asv_name(spec), asv_attributes(spec), scale_of(spec)
        # The site puts names and units into its pages as HTML.
        shown = {field: re.sub(r"[<>&\"']", " ", text) for field, text in attributes.items()}
        kind = "time" if spec.kind == "benchmark" else "track"
        benchmarks[name] = {
            "name": name,
            "type": kind,
            "code": spec.statement,
            "params": [],
            "param_names": [],
            **shown,
        }
        machine = re.sub(r"\W+", "-", key.machine)
        if not (described := results / machine / "machine.json").exists():
            files[described] = {"machine": machine, "version": 1}
        for commit, point in series.points.items():
            value = None if point.value is None else scale.apply(point.value)
            result = (
                [value] if value is not None and math.isfinite(value) else None
            )  # infinity hangs `asv publish`
            path = results / machine / f"{commit[:8]}-{_ENVIRONMENT}{key.profile}.json"
            stored = files.setdefault(path, _result_file(commit, dates[commit], machine, key.profile))
            stored["results"][name] = [
                result,
                [],
                attributes["version"],
                int(point.started.timestamp() * 1000),
            ]
    files[listing] = benchmarks | {"version": 2}
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))


def publish(repository: Repository, results: Path, site: Path) -> int:
    """Build the site, and return the number of points that it draws."""
    if site.exists() and any(site.iterdir()) and not (site / "asv.js").exists():
        raise ValueError(f"{site} is not an asv site, and building one there would delete it. Move it away.")
    branch = repository.git("rev-parse", "--abbrev-ref", "HEAD")
    configuration = {
        "version": 1,
        "project": re.sub(r"[^\w.-]", " ", repository.root.name),
        "repo": str(repository.root),
        "dvcs": "git",
        "branches": [branch],
        "environment_type": "existing",
        "results_dir": str(results.absolute()),
        "html_dir": str(site.absolute()),
        "regressions_thresholds": {".*": _REGRESSION_THRESHOLD},
    }
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "asv.conf.json").write_text(json.dumps(configuration))
        command = [sys.executable, "-P", "-c", _ASV, "publish", "--no-pull"]
        done = subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(f"asv publish failed: {(done.stderr or done.stdout).strip()[-500:]}")
    # asv exits 0 even when it has drawn nothing.
    graphs = [
        path
        for path in site.glob("graphs/**/*.json")
        if "summary" not in path.relative_to(site).with_suffix("").parts
    ]
    return sum(value is not None for path in graphs for _, value in json.loads(path.read_bytes()))


def _result_file(commit: str, date: int, machine: str, profile: str) -> dict[str, Any]:
    return {
        "version": 2,
        "commit_hash": commit,
        "date": date * 1000,
        "env_name": _ENVIRONMENT + profile,
        # asv starts a new graph whenever one of these changes, so none of them may drift.
        "params": {"machine": machine, "profile": profile},
        "python": "",
        "requirements": {},
        "env_vars": {},
        "result_columns": _COLUMNS,
        "results": {},
        "durations": {},
    }

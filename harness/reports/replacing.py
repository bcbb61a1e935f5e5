"""A report may replace an earlier one, and nothing else."""

import re
from pathlib import Path

_OPENING = re.compile(rb'(#+ |<title>)Claim Harness: |<testsuites name="claim-harness"')
_OPENING_BYTES = 512


def check_replaceable(path: Path, option: str) -> None:
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            head = file.read(_OPENING_BYTES)
        if not (head.lstrip().startswith((b"#", b"<")) and _OPENING.search(head)):
            raise ValueError(f"{path} exists and is not a report. Choose another file with {option}.")

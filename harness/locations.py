"""Where the engine and the reference systems keep what they can rebuild."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`HARNESS_CACHE`, or the platform's cache folder for this user."""
    chosen = os.environ.get("HARNESS_CACHE") or platformdirs.user_cache_dir("claim-harness")
    return Path(chosen).expanduser().absolute()

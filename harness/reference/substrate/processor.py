"""The processor's cache."""

import subprocess
import sys
from pathlib import Path

LINE = 64  # bytes that memory moves at a time


def last_level_cache() -> int | None:
    """The bytes of the largest cache that one core can use, or None if the system does not say."""
    if sys.platform == "darwin":
        names = ["hw.l3cachesize", "hw.perflevel0.l2cachesize"]
        return max(map(int, subprocess.check_output(["sysctl", "-in", *names]).split()), default=None)
    files = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max((1024 * int(file.read_text().strip().removesuffix("K")) for file in files), default=None)

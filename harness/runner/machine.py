"""The kind of machine, from traits that survive a reboot, a kernel update and a new host name."""

import contextlib
import importlib.metadata
import os
import platform
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import psutil
from msgspec import Struct

_LIBRARIES = ("claim-harness", "numpy", "scipy", "numba", "torch", "transformers")


class Machine(Struct, frozen=True):
    """Timings compare only within one `kind`, which the variable HARNESS_MACHINE can name."""

    kind: str
    cpu: str
    cores: int
    memory_gb: int
    system: str
    architecture: str


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def this_machine() -> Machine:
    cores, system, architecture = len(usable_cores()), platform.system(), platform.machine()
    label = os.environ.get("HARNESS_MACHINE") or f"{_cpu()} {cores} cores {system} {architecture}".lower()
    kind = re.sub(r"\W+", "-", label).strip("-") or "unnamed"
    return Machine(kind, _cpu(), cores, round(psutil.virtual_memory().total / 1e9), system, architecture)


@cache
def _cpu() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", first, re.MULTILINE))
    name = re.sub(r"\((R|TM)\)|@.*", "", fields.get("model name", "CPU")).strip()
    # Virtual machines often give several generations one name; the model numbers tell them apart.
    numbers = [fields[key] for key in ("cpu family", "model", "CPU implementer", "CPU part") if key in fields]
    return f"{name} ({'/'.join(numbers)})"

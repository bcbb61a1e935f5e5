"""Ending a worker together with every process that it started."""

import contextlib
import fcntl
import os
import signal
import threading
from pathlib import Path

# Each worker has its own value, which its descendants inherit even when they leave its process group.
MARK = "HARNESS_WORKER"


def end_with_parent(lifeline: int) -> None:
    """In a worker: end its process group when the parent's end of the pipe closes, however that happens."""
    if hasattr(fcntl, "F_SETSIG"):  # Linux does it itself, even while a claim holds the interpreter's lock
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        with contextlib.suppress(OSError):  # when memory runs out, lose a claim and not the run
            Path("/proc/self/oom_score_adj").write_text("1000")

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def end_strays(mark: str, since: float) -> None:
    """End a worker's descendants that had detached themselves. `since` is when the worker began."""
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.create_time() >= since and process.environ().get(MARK) == mark:
                process.kill()

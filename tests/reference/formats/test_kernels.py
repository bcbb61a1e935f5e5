"""Threads, forks and the disk cache, each in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness.reference import formats

PRELUDE = """
import os, sys, numpy as np
from harness.reference.formats import *
x = np.random.default_rng(0).standard_normal((701, 333), dtype=np.float32)
"""


def run(code, cwd=None, **environment):
    environment = os.environ | {"NUMBA_NUM_THREADS": "3", "OMP_NUM_THREADS": "3"} | environment
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_results_do_not_depend_on_the_thread_count(tmp_path):
    work = """(
        parse_format("gf16:stochastic=5").round(x),
        parse_format("mxfp4:stochastic=5").round(x),
        matvec(GF16.encode(x), x[0]),
    )"""
    for threads in "13":
        save = f"np.savez({str(tmp_path / threads)!r}, *{work}); assert 'torch' not in sys.modules"
        run(PRELUDE + save, NUMBA_NUM_THREADS=threads)
    with np.load(tmp_path / "1.npz") as alone, np.load(tmp_path / "3.npz") as shared:
        for name in alone:
            np.testing.assert_array_equal(shared[name], alone[name])


def test_small_arrays_start_no_threads_and_large_ones_do():
    count = "print(psutil.Process().num_threads())"
    script = f"import psutil\n{count}\nGF16.encode(x[:100])\n{count}\nGF16.encode(x)\n{count}"
    # numba imports SciPy, whose BLAS would start threads of its own.
    before, small, large = map(int, run(PRELUDE + script, OPENBLAS_NUM_THREADS="1").split())
    assert before == small < large


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("layer", ["default", "workqueue"])
def test_python_threads_and_forked_children_can_encode(layer):
    script = """
from concurrent.futures import ThreadPoolExecutor
expected = x.astype(np.float16).view(np.uint16)
def right(_=None):
    return np.array_equal(FP16.encode(x), expected)
assert right()
with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(right, range(200)))
if not (child := os.fork()):
    os._exit(not right())
assert os.waitpid(child, 0)[1] == 0
"""
    run(PRELUDE + script, NUMBA_THREADING_LAYER=layer)


def test_torch_keeps_its_thread_count():
    script = "import torch; torch.set_num_threads(2); torch.ones(10**6).sum(); GF16.encode(x)\n"
    assert run(PRELUDE + script + "print(torch.get_num_threads())") == "2\n"


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache with XDG_CACHE_HOME")
def test_an_install_that_cannot_be_written_to_caches_for_the_user(tmp_path):
    package = tmp_path / "installed"
    shutil.copytree(Path(formats.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__pycache__").touch()  # unlike permissions, this stops root too
    settings = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": "", "NUMBA_DEBUG_CACHE": "1"}

    def encode():
        return run("import installed; assert installed.GF16.encode(1.0) == 0x3E00", tmp_path, **settings)

    assert f"data saved to '{tmp_path / 'cache'}" in encode()
    assert "data loaded" in encode()
    with (package / "grid.py").open("a") as source:
        source.write("# An edit to any file may change a kernel.\n")
    assert "data loaded" not in encode()

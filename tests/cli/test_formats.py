import json
import subprocess
import sys
from pathlib import Path

import pytest

from harness.cli.formats import USUAL
from harness.reference.formats import parse_format

PARAMETERS = 81_912_576  # DistilGPT2's, with the tied head counted once


def harness_formats(folder, *options):
    (folder / "text.txt").write_text(
        "The quality of mercy is not strained; it droppeth as the gentle rain.\n"
    )
    command = ["formats", "--model", "distilbert/distilgpt2", "--text", "text.txt", *options]
    return subprocess.run(
        [Path(sys.executable).with_name("harness"), *command], cwd=folder, capture_output=True, text=True
    )


def test_it_ranks_formats_on_a_real_model(tmp_path):
    options = ["--format", "GF16", "--format", "bf16", "--format", "e5m2", "--format", "gf16"]
    record = json.loads(harness_formats(tmp_path, *options, "--json", "--plot", "plot.png").stdout)
    gf16, bf16, e5m2 = record["formats"]
    assert [row["bytes"] for row in record["formats"]] == [2 * PARAMETERS, 2 * PARAMETERS, PARAMETERS]
    assert 0 < gf16["kl"] < bf16["kl"] < e5m2["kl"]
    assert gf16["bits_per_byte"] == pytest.approx(record["unrounded"]["bits_per_byte"], abs=0.01)
    assert gf16["zeroed"] < e5m2["zeroed"]
    assert record["smallest"] == "gf16"
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_default_formats_exist_and_differ():
    assert len({parse_format(name).name for name in USUAL}) == len(USUAL)


@pytest.mark.parametrize(
    "options", [["--format", "fp17"], ["--plot", "absent/plot.png"], ["--plot", "text.txt"]]
)
def test_bad_input_gets_one_line_before_any_work(tmp_path, options):
    result = harness_formats(tmp_path, *options)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert options[1] in line

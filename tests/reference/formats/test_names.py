import re
from dataclasses import replace
from pathlib import Path

import pytest

from harness.reference.formats import (
    DLFLOAT16,
    E4M3,
    E5M2,
    FORMATS,
    GF16,
    MXFP4,
    Format,
    Microscaled,
    ScaledInteger,
    parse_format,
)

NAMES = {
    **FORMATS,
    "e6m9": GF16,
    "e4m3-ieee": Format(4, 3),
    "e5m4-none-flush": Format(5, 4, specials="none", subnormals=False),
    "e4m3:toward-zero:saturate": replace(E4M3, rounding="toward-zero", saturate=True),
    "gf16:stochastic=7": replace(GF16, rounding="stochastic", seed=7),
    "dlfloat16:nearest": replace(DLFLOAT16, rounding="nearest"),
    "mxfp4:stochastic": replace(MXFP4, rounding="stochastic"),
    "mxfp8-e5m2/16": Microscaled(E5M2, 16),
    "int4/row": ScaledInteger(4),
    "int8/32": ScaledInteger(8, 32),
}


@pytest.mark.parametrize("name", NAMES)
def test_a_name_reads_back_in_any_case(name):
    assert parse_format(name.upper()) == NAMES[name]
    assert parse_format(name).name == name


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gf61", "nearest names are gf16"),
        ("mxfp5", "nearest names are mxfp"),
        ("", "gf16, fp16, bf16"),
        ("e9m9", "3 to 16 bits"),
        ("int9", "2 to 8 bits"),
        ("int4/0", "a block holds"),
        ("mxfp8-e2m1", "unknown format"),
        ("mxfp8-e7m0", "an MX element"),
        ("gf16:up", "choose from nearest"),
        ("gf16:nearest:stochastic", "rounding mode already"),
    ],
)
def test_a_bad_name_says_what_is_wrong(name, message):
    with pytest.raises(ValueError, match=message):
        parse_format(name)


def test_the_manual_is_right():
    manual = (Path(__file__).parents[3] / "docs/formats.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example)
    table = manual.split("## Names")[1].split("##")[0]
    names = re.findall(r"`(.+?)`", "".join(re.findall(r"^\|.*?\|", table, re.MULTILINE)))
    assert len({parse_format(name).name for name in names}) == len(names) > 20

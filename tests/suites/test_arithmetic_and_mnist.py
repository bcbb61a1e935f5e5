"""The suites that need no language model, through the command, against values worked out apart from them."""

import math
import shutil

import mpmath
import pytest


@pytest.fixture(scope="module")
def claims(shared_project):
    record = shared_project.record(
        "--suite", "trinity", "--suite", "closures", "--suite", "gf16", expect=None
    )
    assert [claim["id"] for claim in record["claims"] if claim["verdict"] == "error"] == []
    return {claim["id"]: claim for claim in record["claims"]}


def test_the_arithmetic_agrees_with_high_precision(claims):
    with mpmath.workdps(50):
        phi = +mpmath.phi
        expected = {
            "trinity.identity_exact": 0,
            "trinity.cube_is_27": 27,
            "trinity.ffn_ratio": 100 * abs(144 * phi - 233) / 233,
            "trinity.warmup_is_fib7": mpmath.fib(7),
            "trinity.tau": 10_000 / (27 * phi),
            "closures.alpha_value": phi**-3 / 2,
            "closures.mantissa_ratio": 0,
            "closures.alpha_s_gap": (phi**-3 / 2 - mpmath.mpf("0.118")) / mpmath.mpf("0.0009"),
        }
    found = {name: claims[name]["value"] for name in expected}
    assert found == pytest.approx(
        {name: float(value) for name, value in expected.items()}, rel=1e-4, abs=1e-15
    )


def test_sixteen_bit_formats_keep_the_network_and_the_control_can_see_harm(claims):
    matches = claims["gf16.matches_f32"]
    assert (matches["verdict"], matches["controls"][0]["verdict"]) == ("pass", "fail")
    table = next(item for item in matches["evidence"].values() if isinstance(item, dict))
    rows = {row[0]: dict(zip(table["columns"], row, strict=True)) for row in table["rows"]}
    # One more mantissa bit halves the error, which quarters the divergence.
    steps = [
        rows[a]["divergence, nats"] / rows[b]["divergence, nats"]
        for a, b in (("gf16", "fp16"), ("bf16", "gf16"))
    ]
    assert [math.log(step, 4) for step in steps] == pytest.approx([1, 2], abs=0.7)
    assert claims["gf16.bf16_collapses"]["value"] > 90


def test_the_worked_example_runs(project, checkout):
    shutil.copytree(checkout / "examples/int8/suites", project.path / "suites")
    claims = project.claims("-k", "*int8*", "-k", "quarter*")
    weights, scales = 784 * 128 + 128 + 128 * 10 + 10, 128 + 1 + 10 + 1
    assert claims["quarter_of_the_size"]["value"] == (weights + 4 * scales) / (4 * weights)
    assert claims["keeps_accuracy[int8]"]["verdict"] == "pass"

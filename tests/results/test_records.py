import getpass
import json
import platform
from pathlib import Path

import jsonschema
import pytest

from harness.results.documents import KINDS, MAX_BYTES, generated_schema, schema_file
from harness.results.record import Record


@pytest.fixture(scope="module")
def stored(shared_project):
    shared_project.suite("""
        @claim(at_least(0))
        def leaks():
            import getpass, platform
            evidence("infinite", float("inf"))
            raise OSError(f"{Path.home()}/x {Path.cwd()}/y {getpass.getuser()}@{platform.node()}")
    """)
    shared_project.commit()
    shared_project.harness("run", expect=3)
    [path] = shared_project.path.glob("results/*/result.json")
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_the_published_schemas_are_current(kind):
    assert schema_file(kind).read_bytes() == generated_schema(kind), "run python -m harness.results.documents"


def test_a_record_is_strict_json_that_meets_the_published_schema(stored, shared_project):
    record = json.loads(stored.read_text(), parse_constant=pytest.fail)
    jsonschema.validate(record, json.loads(schema_file(Record).read_text()))
    assert (record["run"]["commit"], record["run"]["dirty"]) == (
        shared_project.git("rev-parse", "HEAD"),
        False,
    )
    assert "valid record" in shared_project.harness("validate", stored.parent).stdout


def test_no_stored_file_names_the_user_the_host_or_the_home(stored, shared_project):
    for file in stored.parent.iterdir():
        for private in (
            f"{Path.home()}/",
            str(shared_project.path),
            f"{getpass.getuser()}@",
            f"@{platform.node()}",
        ):
            assert private not in file.read_text()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: text.replace(' "run"', '<<<<<<< HEAD\n "run"'), "(line 3)"),
        (lambda text: "[]", "not a JSON object"),
        (lambda text: text.replace('"value": null', '"value": NaN'), "malformed"),
        (lambda text: text.replace('"verdict": "error"', '"verdict": "maybe"'), "$.claims[0].verdict"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 2'), "newer than 1; upgrade"),
        (lambda text: '{"x": ' + "[" * 32 + "]" * 32 + "," + text[1:], "more than 32 deep"),
        (lambda text: "[" * 1_000_000, "more than 32 deep"),
    ],
)
def test_a_bad_record_is_named_with_its_fault(stored, project, damage, cause):
    project.write("bad.json", damage(stored.read_text()))
    message = project.refusal("validate", "bad.json")
    assert "bad.json is not a valid" in message
    assert cause in message


def test_a_record_past_the_size_limit_is_not_read(project):
    with (project.path / "huge.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert "over the limit of 100,000,000 bytes" in project.refusal("validate", "huge.json")

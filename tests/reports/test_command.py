import json
import shutil

import pytest


@pytest.mark.parametrize(
    ("options", "stored"),
    [([], "report.html"), (["--format", "markdown"], "report.md"), (["--format", "junit"], "junit.xml")],
)
def test_the_latest_run_renders_as_it_was_stored(odd, options, stored):
    assert odd.harness("report", *options, env={"PYTHONIOENCODING": "ascii"}) == odd.read(stored)


@pytest.mark.parametrize(("name", "stored"), [("new/a.MD", "report.md"), ("a.xml", "junit.xml")])
def test_a_record_alone_is_enough_and_the_ending_picks_the_format(demo, tmp_path, name, stored):
    saved_on_windows = demo.read("result.json").replace("\n", "\r\n").encode("utf-8-sig")
    (tmp_path / "result.json").write_bytes(saved_on_windows)
    demo.harness("report", "result.json", "--to", name, cwd=tmp_path)
    assert (tmp_path / name).read_text(encoding="utf-8") == demo.read(stored)


def test_an_earlier_run_can_be_named(demo):
    first = min(demo.folder.parent.glob("2*"))
    page = demo.harness("report", first)
    assert page == demo.harness("report", first.name) == (first / "report.html").read_text(encoding="utf-8")
    assert "No baseline has been accepted" in page


@pytest.mark.parametrize("pick", [min, max])
def test_it_never_writes_into_a_runs_folder(demo, pick):
    folder = pick(demo.folder.parent.glob("2*"))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "never changes" in demo.harness("report", "--to", folder / "report.md", code=2)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_it_replaces_a_report_and_no_other_file(demo, tmp_path):
    copy = shutil.copy(demo.folder / "result.json", tmp_path / "copy.json")
    assert "is not a report" in demo.harness("report", copy, "--to", copy, code=2)
    assert json.loads(copy.read_bytes()) == demo.record
    (target := tmp_path / "out").touch()
    for kind in ("html", "junit", "markdown", "markdown"):
        demo.harness("report", "--format", kind, "--to", target)
    assert target.read_text(encoding="utf-8") == demo.read("report.md")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--out", "nowhere"], "nowhere holds no run"),
        (["--out", "page.html"], "--to names the file"),
        (["missing.json"], "missing.json: No such file"),
        (["baselines/quick.json"], "is a baseline, not the record"),
    ],
)
def test_bad_input_gets_one_line(demo, words, cause):
    (line,) = demo.harness("report", *words, code=2).splitlines()
    assert cause in line

import contextlib
import os
import pty
import re
import termios

import pytest
from rich.cells import cell_len

STYLE = re.compile(r"\x1b\[[\d;]*m")


def at_terminal(project, *words, width=100, **options):
    """All that the command writes to a terminal of this width."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, width))
    with project.start(*words, stdout=theirs, stderr=theirs, **options), os.fdopen(ours, "rb", 0) as screen:
        os.close(theirs)
        written = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := screen.read(65536):
                written += chunk
    return written.decode().replace("\r\n", "\n")


def cells(text):
    return [re.split(" {2,}", line.strip()) for line in text.splitlines()]


def squeezed(text):
    return "".join(text.split())


def test_a_pipe_gets_a_plain_table_and_the_exit_code_last(demo):
    assert ["warmup (implied)", "= 21 steps", "13", "fail (known)"] in cells(demo.printed)
    assert ["fits[0.5]", "≤ 16 MB", "16.00001", "fail"] in cells(demo.printed)
    assert "demo.latency: better: from 5 to 4 ms\n" in demo.printed
    assert "demo.needs_data: skipped, set BIG_CORPUS\n" in demo.printed
    assert demo.printed.splitlines()[-1].startswith("Exit 1: demo.fits[0.5] (turned), demo.removed (gone)")
    assert "\x1b" not in demo.printed


def test_a_terminal_gets_colour_and_a_progress_bar(demo, tmp_path):
    screen = at_terminal(demo, "run", "-k", "latency", "--out", tmp_path)
    assert "\x1b[32mpass" in screen
    assert "1/1" in screen


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}], ids=str)
def test_a_plain_terminal_gets_neither(demo, tmp_path, env):
    screen = at_terminal(demo, "run", "-k", "latency", "--out", tmp_path, env=env)
    assert ["latency", "≤ 10 ms", "5", "pass"] in cells(screen)
    assert "\x1b" not in screen
    assert "1/1" not in screen


def test_forced_colour_puts_no_bar_in_a_log(demo, tmp_path):
    out, err = demo.start("run", "-k", "latency", "--out", tmp_path, env={"FORCE_COLOR": "1"}).communicate()
    assert b"\x1b[32mpass" in out
    assert err == b""


@pytest.mark.parametrize("width", [32, 60])
def test_a_narrow_terminal_breaks_no_name_and_no_number(demo, tmp_path, width):
    screen = at_terminal(demo, "run", "--out", tmp_path, width=width, env={"NO_COLOR": "1"})
    table = screen.partition("\n\n")[0]
    assert max(map(cell_len, table.splitlines())) <= width
    wide_row = next(row for row in cells(demo.printed) if row[0] == "keeps_quality")
    assert {*" ".join(wide_row).split(), "inconclusive", "needs_data"} <= {*table.split()}


def test_show_explains_a_claim(demo):
    lines = cells(demo.harness("show", "demo.keeps_quality"))
    facts = {line[0]: line[1] for line in lines if len(line) == 2}
    claim = demo.record["claims"][0]
    assert facts["Method"] == "Both arms share their seeds."
    assert [float(value) for value in facts["Samples"].split(";")] == pytest.approx(
        claim["samples"], rel=1e-3
    )
    control = claim["controls"][0]
    assert facts["Control"].startswith(f"with bits=2 it must fail; got fail at {control['value']:.4g} [")
    assert facts["weights"] == "1,234"
    assert [f"Reproduce: {claim['reproduce']}"] in lines


def test_show_stacks_a_table_that_is_too_wide(demo):
    screen = STYLE.sub("", at_terminal(demo, "show", "demo.keeps_quality", width=40))
    assert "\n  column 11: 1,000,011\n" in screen
    assert max(map(cell_len, screen.partition("Reproduce:")[0].splitlines())) <= 40


def test_odd_text_stays_text_in_a_run(odd, shown):
    assert f"odd.raises: error: RuntimeError: error {shown}\n" in odd.printed
    assert all(word in odd.printed.partition("\n\n")[0] for word in shown.split())


@pytest.mark.parametrize(
    ("words", "places"),
    [
        (
            ["show", "odd.texts"],
            ["statement", "method", "unit", "source", "value", "table", "column", "cell"],
        ),
        (["show", "odd.raises"], ["error", "printed"]),
        (["list"], ["statement", "unit"]),
    ],
)
def test_odd_text_stays_text_at_a_terminal(odd, shown, words, places):
    screen = at_terminal(odd, *words, width=1000)
    assert "\x1b[35m" not in screen
    text = STYLE.sub("", screen)
    assert text.replace("\n", "").isprintable()
    for place in places:
        assert squeezed(f"{place} {shown}") in squeezed(text)


def test_show_takes_awkward_evidence(odd):
    printed = odd.harness("show", odd.record["claims"][2]["id"])
    assert ["4.941e-324", "-1.7e+308"] in cells(printed)
    assert ["5", "61"] in cells(printed) and ["5", "62"] in cells(printed)


def test_html_goes_to_a_file_and_not_to_the_screen(demo, tmp_path):
    screen = at_terminal(demo, "report", demo.folder, cwd=tmp_path)
    name = f"report-{demo.folder.name}.html"
    assert screen == f"Wrote {name} from run {demo.folder.name}.\n"
    assert (tmp_path / name).read_text(encoding="utf-8") == demo.read("report.html")

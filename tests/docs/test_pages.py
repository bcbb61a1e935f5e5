"""The pages that are drawn from the published run, and the script that draws them."""

import re
import runpy
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
SCRIPT = runpy.run_path(str(DOCS / "render.py"))


def labels(figure):
    """A figure's text. Its coordinates move with matplotlib's version and the machine's fonts."""
    return {
        text for text in re.findall(r"<text[^>]*>([^<]*)<", figure.decode()) if re.search("[a-z]{2}", text)
    }


@pytest.mark.parametrize("template", sorted(DOCS.glob("templates/*.md")), ids=lambda path: path.stem)
def test_a_committed_page_matches_its_template_and_the_record(template):
    files, remedy = SCRIPT["render"](template), f"run python docs/render.py {template.stem}"
    assert files.pop(template.name).decode() == (DOCS / template.name).read_text(encoding="utf-8"), remedy
    for name, figure in files.items():
        assert labels(figure) == labels((DOCS / name).read_bytes()) != set(), remedy


def test_every_committed_figure_is_on_a_page():
    pages = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert [figure.name for figure in DOCS.glob("figures/*") if f"figures/{figure.name}" not in pages] == []


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Render one page beside a template that cannot be rendered."""
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "other.md").write_text("{{ broken")
    monkeypatch.setattr(sys, "argv", ["render.py", "--docs", str(tmp_path), "page"])

    def draw(template):
        (tmp_path / "templates" / "page.md").write_text(template)
        return SCRIPT["main"]()

    return draw


def test_one_page_is_rendered_alone(draw, tmp_path):
    assert draw('{{ says("trinity.cube_is_27", "pass", "It is") }} {{ value("trinity.cube_is_27") }}.') == 0
    assert (tmp_path / "page.md").read_text().splitlines()[1:] == ["It is 27."]


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ('{{ says("trinity.cube_is_27", "fail") }}', "which says that trinity.cube_is_27 is fail"),
        ('{{ holds(claim("trinity.tau").value < 100, "tau is short") }}', "which says that tau is short"),
        ('{{ value("trinity.absent") }}', "the record lacks trinity.absent"),
        ('{{ evidence("trinity.tau", "absent") }}', "trinity.tau has no evidence 'absent'"),
    ],
)
def test_prose_that_the_record_does_not_bear_out_leaves_the_old_page(draw, tmp_path, capsys, template, cause):
    (tmp_path / "page.md").write_text("old")
    assert draw(template) == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "page.md").read_text() == "old"

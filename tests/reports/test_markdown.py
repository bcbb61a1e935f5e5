import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness.reports import markdown
from harness.reports.plain import printable

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def texts(document):
    """What a reader sees in each paragraph, heading, item and cell."""
    inlines = [token for token in PARSER.parse(document) if token.type == "inline"]
    return ["".join(child.content for child in token.children if child.type == "text") for token in inlines]


def rows(document):
    return [
        texts(f"{line}\n{'|-' * line.count('|', 1)}|") for line in document.splitlines() if line[:2] == "| "
    ]


def test_it_leads_with_the_sources_and_the_changes(demo):
    document = demo.read("report.md")
    assert document.startswith("# Claim Harness: 2 pass, 2 fail, 1 inconclusive, 1 skipped\n")
    lead = rows(document.partition("## demo")[0])
    assert ["Paper A", "1 pass, 1 fail, 1 inconclusive"] in lead
    assert ["demo.fits[0.5]", "turned", "from pass to fail"] in lead
    assert not any("demo.warmup" in row for row in lead)


def test_a_row_has_the_marks_and_enough_digits_to_explain_its_verdict(demo):
    table = rows(demo.read("report.md"))
    assert ["warmup (implied)", "The warm-up takes 21 steps.", "= 21 steps", "13", "fail (known)"] in table
    assert ["fits[0.5]", "The store fits.", "≤ 16 MB", "16.00001", "fail"] in table


def test_a_thinned_curve_says_so_and_keeps_both_ends(demo):
    document = demo.read("report.md")
    assert "loss (nats, 12 of 5,000 points)" in texts(document)
    assert ["1", "3"] in rows(document)
    assert ["5,000", "2"] in rows(document)


@pytest.mark.parametrize(
    "place",
    ["statement", "method", "unit", "source", "name", "value", "table", "column", "cell", "series", "error"],
)
def test_odd_text_stays_text(odd, shown, place):
    assert any(f"{place} {shown}" in text for text in texts(odd.read("report.md")))


def test_odd_text_adds_no_markup(odd, shown):
    tokens = PARSER.parse(odd.read("report.md"))
    assert {child.type for token in tokens for child in token.children or ()} == {
        "text",
        "strong_open",
        "strong_close",
    }
    assert not {token.type for token in tokens} & {"html_block", "ordered_list_open", "hr", "blockquote_open"}
    assert any(f"printed {shown}\n```\n# still output" in t.content for t in tokens if t.type == "fence")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("\\`*_[]()<>&|~#-+=.!:; \n\t\r\x1ba1", max_size=8))
@example("10) a")
@example("1.")
def test_any_text_reads_back_as_a_paragraph_and_as_a_cell(text):
    expected = " ".join(printable(text).split())
    assert texts(markdown.escape(text)) == [expected] * bool(expected)
    assert texts(markdown.table(["a", "b"], [[text, "end"]])) == ["a", "b", expected, "end"]

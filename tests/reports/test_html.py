"""The page in a real Chromium, opened from its file."""

import json
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"width": 320, "height": 640}
ALL = ["keeps_quality", "warmup", "helps", "fits[0.5]", "latency", "needs_data"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH (apt-get install chromium)")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a report, and afterwards checks that it asked for nothing else and logged no error."""
    stray = []

    def open_page(file, fragment="", **options):
        page = stack.enter_context(browser.new_context(offline=True, **options)).new_page()
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or stray.append(request.url))
        page.on("console", lambda message: stray.append(message.text))
        page.on("pageerror", stray.append)
        page.goto(file.as_uri() + fragment)
        return page

    with ExitStack() as stack:
        yield open_page
    assert stray == []


@pytest.fixture
def page(visit, demo):
    return visit(demo.folder / "report.html")


def expect_listed(page, names):
    expect(page.locator(".claim:visible .words code")).to_have_text([f"demo.{name}" for name in names])


def claim(page, name):
    return page.locator(".claim").filter(has=page.get_by_text(f"demo.{name}", exact=True))


def span(locator):
    """The left and right edges on the screen, without the stroke."""
    return locator.evaluate("e => { const b = e.getBBox(); return [b.x, b.x + b.width] }")


def test_it_leads_with_each_source_and_the_changes(page):
    expect(page.locator("h1")).to_have_text("2 claims held, 2 failed")
    expect(page.locator("#sources h3")).to_have_text(["Paper A 3 claims", "Paper B 2 claims", "demo 1 claim"])
    paper = page.locator("#sources article").first
    expect(paper.locator(".outcome.pass a")).to_have_text(["Rounding to eight bits keeps the accuracy."])
    expect(paper.locator(".outcome.fail li")).to_have_text(
        ["The warm-up takes 21 steps. implied measured 13, claimed = 21 steps"]
    )
    expect(page.locator("#changes li")).to_contain_text(
        ["turned demo.fits[0.5] from pass to fail", "gone demo.removed", "better demo.latency from 5 to 4 ms"]
    )
    expect(claim(page, "warmup").locator(".tag")).to_have_text(["implied", "known failure"])
    expect(page.locator("#benchmarks")).to_contain_text("no quiet machine")


def test_filters_combine_and_clear(page):
    page.get_by_role("checkbox", name="fail").check()
    expect_listed(page, ["warmup", "fits[0.5]"])
    page.get_by_role("checkbox", name="pass").check()
    page.get_by_role("checkbox", name="changed").check()
    expect_listed(page, ["fits[0.5]", "latency"])
    expect(page.locator(".group:visible h3")).to_have_text(["Paper B"])
    page.get_by_role("searchbox").fill("QUICK memory")
    expect_listed(page, ["latency"])
    page.get_by_role("combobox").select_option(label="Paper A")
    expect(page.get_by_role("status")).to_have_text("0 of 6 claims match the filter.")
    page.get_by_role("button", name="Clear").click()
    expect_listed(page, ALL)


def test_a_link_opens_its_claim_even_through_a_filter(page, visit, demo):
    page.get_by_role("checkbox", name="pass").check()
    page.locator("#sources").get_by_text("The store fits.").click()
    expect(claim(page, "fits[0.5]").locator(".command")).to_be_in_viewport()
    shared = visit(demo.folder / "report.html", "#" + page.url.partition("#")[2])
    expect(claim(shared, "fits[0.5]").locator(".command")).to_be_visible()


def test_a_claim_shows_its_samples_control_method_and_command(page, demo):
    stored, entry = demo.record["claims"][0], claim(page, "keeps_quality")
    entry.locator("summary").first.click()
    for text in (stored["method"], stored["reproduce"], "with bits=2 it must fail; got fail", "1,000,011"):
        expect(entry.get_by_text(text)).to_be_visible()

    # The band is known to run from -0.5 to 0.5, so positions on the screen can be read back as values.
    for row, result in zip(entry.locator(".gauges .gauge").all(), [stored, *stored["controls"]], strict=True):
        left, right = span(row.locator(".band"))
        drawn = [
            *span(row.locator(".interval")),
            *(sum(span(dot)) / 2 for dot in row.locator(".sample").all()),
        ]
        values = [(x - left) / (right - left) - 0.5 for x in drawn]
        assert values == pytest.approx([*result["interval"], *result["samples"]], abs=0.003)


def test_curves_keep_spikes_and_gaps_and_differ_without_colour(page):
    page.get_by_role("button", name="Expand all").click()
    loss, sweep = claim(page, "keeps_quality").locator("figure:has(.chart)").all()
    assert "log scale" not in loss.locator(".x-label").inner_text()
    path = loss.locator(".area path").get_attribute("d")
    points = [tuple(map(float, point.split(","))) for point in path[1:].split()]
    assert len(points) < 1000
    assert min(points, key=lambda point: point[1]) == pytest.approx((5 + 90 * 3332 / 4999, 5), abs=0.01)

    expect(sweep.locator("small")).to_have_text(["error (log scale)", "rate (log scale)"])
    expect(sweep).to_contain_text("finite value: 1 point.")
    assert sweep.locator(".area path").first.get_attribute("d").count("M") == 2
    look = "all => all.map(e => [e.querySelector('use').href.baseVal, getComputedStyle(e.querySelector('path')).strokeDasharray].join())"  # noqa: E501
    looks = sweep.locator(".area .series").evaluate_all(look)
    assert len(set(looks)) == 8
    assert looks == sweep.locator(".legend .series").evaluate_all(look)
    marker = "all => all.map(e => e.querySelector('use').href.baseVal + !!e.querySelector('circle'))"
    markers = sweep.locator(".area .series").evaluate_all(marker)
    # A series of one point has nothing else to tell it by.
    assert markers == [f"#marker-{shape}false" for shape in range(7)] + ["#marker-0true"]
    assert markers == sweep.locator(".legend .series").evaluate_all(marker)


@pytest.mark.parametrize("project", ["demo", "odd"])
def test_a_phone_needs_no_sideways_scrolling(visit, request, project):
    page = visit(request.getfixturevalue(project).folder / "report.html", viewport=PHONE)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_on_a_phone_a_numeric_column_is_no_wider_for_its_heading(visit, demo):
    page = visit(demo.folder / "report.html", viewport=PHONE)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    heading = page.get_by_role("columnheader", name="column 0")
    before = heading.bounding_box()["width"]
    heading.evaluate("cell => cell.textContent = 'a long name of few bits'")
    assert page.get_by_role("columnheader", name="a long name").bounding_box()["width"] == before


def test_odd_text_stays_text(visit, odd, shown):
    # With the page's own policy off, only escaping stands between this text and the browser.
    page = visit(odd.folder / "report.html", bypass_csp=True)
    text = page.locator("main").text_content()
    places = "statement method unit source name value table column cell curve x y series data error printed"
    for place in places.split():
        assert f"{place} {shown}" in text
    assert page.evaluate("window.ran") is None
    assert (page.locator("script").count(), page.locator("img, i").count()) == (1, 0)
    page.locator("#sources").get_by_text("starts like a list").click()
    expect(page.locator(".claim[open] .words code")).to_have_text(odd.record["claims"][2]["id"])


def test_it_reads_without_scripts_and_prints_every_claim_open(visit, demo):
    page = visit(demo.folder / "report.html", java_script_enabled=False)
    expect_listed(page, ALL)
    expect(page.locator("#filter")).to_be_hidden()
    closed = page.locator("#claims").bounding_box()["height"]
    page.emulate_media(media="print")
    assert page.locator("#claims").bounding_box()["height"] > 2 * closed


@pytest.mark.parametrize(("scheme", "dark"), [("light", False), ("dark", True)])
def test_text_has_contrast_in_both_schemes(visit, demo, scheme, dark):
    def luminance(colour):
        channels = [int(part) / 255 for part in colour.removeprefix("rgb(").removesuffix(")").split(",")]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    page = visit(demo.folder / "report.html", color_scheme=scheme)
    paper = luminance(page.locator(".card").first.evaluate("e => getComputedStyle(e).backgroundColor"))
    assert (paper < 0.2) == dark
    inks = page.locator("h3, h4, small, .series").evaluate_all(
        "all => all.map(e => getComputedStyle(e).color)"
    )
    assert min(max(ink / paper, paper / ink) for ink in map(luminance, set(inks))) >= 4.5  # WCAG AA


def test_long_lists_fold_and_a_run_without_claims_says_so(visit, demo, tmp_path):
    record = demo.record
    for count, headline in ((20, "20 claims held, 0 failed"), (0, "No claim was run")):
        claims = [record["claims"][4] | {"id": f"demo.c{n}"} for n in range(count)]
        (tmp_path / "edited.json").write_text(json.dumps(record | {"claims": claims}))
        demo.harness("report", tmp_path / "edited.json", "--to", tmp_path / "page.html")
        page = visit(tmp_path / "page.html")
        expect(page.locator("h1")).to_have_text(headline)
        expect(page.locator("#sources a")).to_have_count(count)
        expect(page.locator("#sources a:visible")).to_have_count(min(count, 5))

"""The manual's suites run, and its links lead somewhere."""

import re

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/claims.md"])
def test_the_example_suites_pass(project, checkout, page):
    examples = re.findall(r"```python\n(.*?)```", (checkout / page).read_text(), re.DOTALL)
    for index, example in enumerate(examples):
        project.write(f"suites/example{index}.py", example)
    record = project.record("--strict", "--benchmarks")
    measured = [result for result in record["claims"] + record["benchmarks"] if result["value"] is not None]
    assert len({result["id"].partition(".")[0] for result in measured}) == len(examples) > 0


def test_every_relative_link_has_its_file_and_heading(checkout):
    broken = []
    for page in [checkout / "README.md", *checkout.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            headings = (
                re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                if anchor and target.exists()
                else []
            )
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []

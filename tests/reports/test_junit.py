from xml.etree import ElementTree


def cases(project):
    root = ElementTree.parse(project.folder / "junit.xml").getroot()
    return root, {(case.get("classname"), case.get("name")): case for case in root.iter("testcase")}


def test_a_case_fails_only_when_the_gate_objects(demo):
    root, found = cases(demo)
    assert {
        name: [part.tag for part in case if part.tag != "system-out"] for (_, name), case in found.items()
    } == {
        "keeps_quality": [],
        "latency": [],
        "warmup": ["skipped"],
        "helps": ["skipped"],
        "needs_data": ["skipped"],
        "fits[0.5]": ["failure"],
        "removed": ["failure"],
    }
    for element in (root, root.find("testsuite")):
        assert [element.get(total) for total in ("tests", "failures", "errors", "skipped")] == [
            "7",
            "2",
            "0",
            "3",
        ]
    assert found["demo", "warmup"].find("skipped").get("message") == "fail (known)"
    assert "Reproduce: harness run --suite demo -k demo.warmup" in found["demo", "warmup"].findtext(
        "system-out"
    )


def test_odd_text_stays_text_in_valid_xml(odd, shown):
    root, found = cases(odd)
    assert root.get("errors") == "1"
    assert found["odd", "raises"].find("error").get("message") == f"RuntimeError: error {shown}"
    assert f"printed {shown}" in found["odd", "raises"].findtext("system-out")
    for place in ("statement", "method", "unit", "source", "name", "value", "data"):
        assert f"{place} {shown}" in found["odd", "texts"].findtext("system-out")

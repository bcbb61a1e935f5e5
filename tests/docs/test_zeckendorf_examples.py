"""The examples on the pages about the trie and the other Zeckendorf pieces run."""

import re

import pytest


@pytest.mark.parametrize("page", ["trie.md", "substrate.md"])
def test_the_examples_run(checkout, tmp_path, monkeypatch, page):
    examples = re.findall(r"```python\n(.*?)```", (checkout / "docs" / page).read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    assert examples
    exec("".join(examples), {})

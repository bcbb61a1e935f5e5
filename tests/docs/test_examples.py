"""The manual's examples of the library run."""

import re

import pytest

from harness.reference.igla.packed import Packed
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.tokens import ByteTokenizer
from harness.reference.lm.transformer import Transformer


@pytest.mark.parametrize("page", ["board", "igla", "scoring", "substrate", "training", "trie"])
def test_the_examples_run(checkout, tmp_path, monkeypatch, page):
    examples = re.findall(
        r"```python\n(.*?)```", (checkout / f"docs/{page}.md").read_text("utf-8"), re.DOTALL
    )
    monkeypatch.chdir(tmp_path)
    Packed.of(Transformer(Architecture(layers=1, distances=(1, 2))), ByteTokenizer()).save("model.igla")
    assert examples
    exec("".join(examples), {})

"""Chooses the loader for whatever a user names as a model."""

import codecs
from pathlib import Path

from .protocol import LanguageModel, Tokenizer

_OUR_SUFFIXES = ".arpa", ".igla", ".trie"


def load_model(name: str, device: str = "cpu") -> tuple[LanguageModel, Tokenizer]:
    """One of our model files, known by its first bytes, or else a Hugging Face name or folder.

    Each loader is imported only when chosen, so that an n-gram model does not wait for torch.
    """
    # A mistyped file's name is not sent to the hub: opening it gives the plainer error.
    if Path(name).is_dir() or not (Path(name).is_file() or name.lower().endswith(_OUR_SUFFIXES)):
        from .pretrained import load_pretrained

        return load_pretrained(name, device)
    with Path(name).open("rb") as file:
        start = file.read(64)
    if start.removeprefix(codecs.BOM_UTF8).startswith(b"# claim-harness ARPA"):
        from harness.reference.rivals.arpa import read_arpa

        return read_arpa(name)
    if start.startswith(b"IGLAGF16"):
        from harness.reference.igla.packed import Packed

        packed = Packed.load(name)
        return packed.unpack(device), packed.tokenizer
    if start.startswith(b"ZECKTRIE"):
        from harness.reference.substrate.trie import Trie

        trie = Trie.load(name)
        return trie, trie.tokenizer
    raise ValueError(
        f"{name} is not a model file that Claim Harness wrote. For Hugging Face, name the folder."
    )

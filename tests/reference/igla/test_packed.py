import hashlib
import json
import struct
import tracemalloc
import zlib
from dataclasses import replace

import numpy as np
import pytest
import tokenizers
import torch
from gfloat import Domain, FormatInfo, round_ndarray

from harness.reference.igla.packed import Packed
from harness.reference.igla.proposal import IGLA
from harness.reference.lm.loading import load_model
from harness.reference.lm.tokens import GPT2, ByteTokenizer, CharTokenizer, SubwordTokenizer
from harness.reference.lm.transformer import Transformer

SMALL = replace(IGLA, vocabulary=256, width=8, heads=2, feed_forward=5, layers=2)
PACKED = Packed.of(Transformer(SMALL), ByteTokenizer())
ORACLE = FormatInfo(
    "gf16",
    k=16,
    precision=10,
    bias=31,
    is_signed=True,
    domain=Domain.Extended,
    has_nz=True,
    num_high_nans=511,
    has_subnormals=True,
    is_twos_complement=False,
)


def sections(content):
    """Reads a file by the layout in docs/igla.md."""
    magic, version, a, b, c = struct.unpack_from("<8sIQQQ", content)
    assert (magic, version, len(content)) == (b"IGLAGF16", 1, 36 + a + b + c + 32)
    return [zlib.decompress(content[36 + start :][:size]) for start, size in ((0, a), (a, b), (a + b, c))]


def assembled(*parts, version=1):
    stored = [zlib.compress(part) for part in parts]
    body = struct.pack("<8sIQQQ", b"IGLAGF16", version, *map(len, stored)) + b"".join(stored)
    return body + hashlib.sha256(body).digest()


@pytest.fixture
def load(tmp_path):
    def from_content(content):
        (tmp_path / "model").write_bytes(content)
        return Packed.load(tmp_path / "model")

    return from_content


@pytest.mark.parametrize(
    "change", [{}, {"gated": True}, {"tied": False}, {"distances": None, "positions": "residues"}]
)
def test_a_reloaded_model_is_the_original_rounded_to_gf16(tmp_path, change):
    model, path = Transformer(replace(SMALL, **change), seed=3), tmp_path / "model"
    tokenizer = CharTokenizer.fit("naïve 中文")
    assert Packed.of(model, tokenizer).save(path) == path.stat().st_size
    loaded, loaded_tokenizer = load_model(str(path))
    assert (loaded.architecture, loaded_tokenizer) == (model.architecture, tokenizer)
    for name, weights in model.state_dict().items():
        expected = round_ndarray(ORACLE, weights.double().numpy())
        np.testing.assert_array_equal(loaded.state_dict()[name].numpy(), expected)


def test_every_finite_code_survives_in_the_documented_layout(load):
    shape = replace(SMALL, vocabulary=8192)
    finite = np.array([code for code in range(1 << 16) if code & 0x7FFF < 0x7E00], np.uint16)
    codes = np.resize(finite, sum(weights.numel() for weights in Transformer(shape).parameters()))
    content = Packed(shape, ByteTokenizer(), codes).to_bytes()
    header, high, low = sections(content)
    assert json.loads(header)["architecture"]["vocabulary"] == 8192
    assert [256 * a + b for a, b in zip(high, low, strict=True)] == codes.tolist()
    np.testing.assert_array_equal(load(content).codes, codes)


def test_a_subword_tokenizer_travels_inside_the_file(load):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0, "b": 1, "ab": 2}, [("a", "b")]))
    content = replace(PACKED, tokenizer=SubwordTokenizer(backend, GPT2, start=1)).to_bytes()
    assert load(content).tokenizer.encode("aab").tolist() == [0, 2]


def test_truncation_and_flipped_bits_are_refused_wherever_they_fall(load):
    content = PACKED.to_bytes()
    for place in [*range(40), *range(40, len(content), 97), len(content) - 1]:
        with pytest.raises(ValueError, match="truncated"):
            load(content[:place])
        with pytest.raises(ValueError, match=r"damaged|truncated|version|not a packed"):
            load(content[:place] + bytes([content[place] ^ 16]) + content[place + 1 :])
    with pytest.raises(ValueError, match="damaged"):
        load(content + b"\n")


def test_a_later_version_is_named(load):
    with pytest.raises(ValueError, match="format version 2"):
        load(assembled(*sections(PACKED.to_bytes()), version=2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"vocabulary": 10**12}, "weights are over the limit"),
        ({"layers": 10**9}, "layers are over the limit"),
        ({"distances": [10**9]}, "distance of 1,000,000,000 is over"),
        ({"layers": 3}, "does not hold"),
        ({"width": "wide"}, "width"),
        ({"heads": 0}, "heads"),
    ],
)
def test_a_header_is_not_trusted_for_having_a_right_checksum(load, change, message):
    header, *planes = sections(PACKED.to_bytes())
    fields = json.loads(header)
    fields["architecture"] |= change
    with pytest.raises(ValueError, match=message):
        load(assembled(json.dumps(fields).encode(), *planes))


def test_a_plane_is_not_inflated_past_the_size_of_the_model(load):
    header, _, low = sections(PACKED.to_bytes())
    content = assembled(header, bytes(20_000_000), low)
    tracemalloc.start()
    with pytest.raises(ValueError, match="does not end within"):
        load(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize("value", [np.nan, -np.inf, 1e10])
def test_weights_that_gf16_cannot_hold_are_not_packed(value):
    model = Transformer(SMALL)
    model.norm.weight.data[0] = value
    with pytest.raises(ValueError, match="NaN, infinite or too large"):
        Packed.of(model, ByteTokenizer())


def test_a_model_that_its_description_does_not_match_is_not_packed():
    with pytest.raises(ValueError, match="tokenizer does not fit"):
        Packed.of(Transformer(replace(SMALL, vocabulary=255)), ByteTokenizer())
    model = Transformer(SMALL)
    model.blocks[0].attention.out = torch.nn.Linear(8, 8)
    with pytest.raises(ValueError, match="architecture describes"):
        Packed.of(model, ByteTokenizer())

"""A transformer as GF16 codes, and its losslessly compressed file. docs/igla.md gives the layout."""

import hashlib
import math
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from harness.files import write_atomically
from harness.reference.formats import GF16
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.protocol import Tokenizer
from harness.reference.lm.tokens import SubwordTokenizer, describe, from_description

if TYPE_CHECKING:
    from harness.reference.lm.transformer import Transformer

Codes = NDArray[np.uint16]

MAGIC = b"IGLAGF16"
VERSION = 1
MAX_WEIGHTS = 200_000_000
MAX_LAYERS = 256
MAX_REACH = 65_536  # tokens, for the context and for each distance
MAX_HEADER_BYTES = 32_000_000

_PREFIX = struct.Struct("<8sIQQQ")  # magic, version, and the stored sizes of the header and the two planes
_DIGEST_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True)
class _Header:
    architecture: Architecture
    tokenizer: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Packed:
    """All that running a model takes. Only `of` and `unpack` need torch."""

    architecture: Architecture
    tokenizer: Tokenizer
    codes: Codes  # of all tensors, end to end in the order of `shapes`

    def __post_init__(self) -> None:
        count, vocabulary = _count_weights(self.architecture), self.architecture.vocabulary
        if self.codes.shape != (count,) or self.codes.dtype != np.uint16:
            raise ValueError(f"this architecture takes {count:,} codes of type uint16")
        if (self.codes & 0x7FFF).max() > GF16.largest_code:
            raise ValueError("some weights are NaN, infinite or too large for GF16")
        if not 0 <= self.tokenizer.start < self.tokenizer.vocab_size <= vocabulary:
            raise ValueError(f"the tokenizer does not fit the model's vocabulary of {vocabulary:,}")

    @classmethod
    def of(cls, model: Transformer, tokenizer: Tokenizer) -> Self:
        """Round each weight to the nearest GF16 value. Nothing after this step loses anything."""
        weights, layout = model.state_dict(), shapes(model.architecture)
        if {name: tuple(value.shape) for name, value in weights.items()} != layout:
            raise ValueError("only a model with the weights that its architecture describes can be packed")
        codes = [GF16.encode(weights[name].cpu().numpy().ravel()) for name in layout]
        return cls(model.architecture, tokenizer, np.concatenate(codes))

    @property
    def tensors(self) -> dict[str, Codes]:
        """Views of the codes, named and shaped as in the transformer's `state_dict`."""
        layout = shapes(self.architecture)
        parts = np.split(self.codes, np.cumsum([math.prod(shape) for shape in layout.values()])[:-1])
        return {name: part.reshape(layout[name]) for name, part in zip(layout, parts, strict=True)}

    def unpack(self, device: str = "cpu") -> Transformer:
        """A float32 transformer whose weights are exactly the values of the codes."""
        import torch

        from harness.reference.lm.training import find_device
        from harness.reference.lm.transformer import Transformer

        place, model = find_device(device), Transformer(self.architecture)
        model.load_state_dict({name: torch.from_numpy(GF16.decode(c)) for name, c in self.tensors.items()})
        return model.to(place)

    def save(self, path: str | Path) -> int:
        """Replace the file in one step, and return its size in bytes."""
        write_atomically(Path(path), content := self.to_bytes())
        return len(content)

    def to_bytes(self) -> bytes:
        header = msgspec.json.encode(_Header(self.architecture, _describe_in_full(self.tokenizer)))
        if len(header) > MAX_HEADER_BYTES:
            raise ValueError(f"the tokenizer's definition is over the limit of {MAX_HEADER_BYTES:,} bytes")
        sections = [zlib.compress(header)]
        for plane in (self.codes >> 8, self.codes):
            # Weights do not repeat in runs, so searching for matches would cost both time and bytes.
            packer = zlib.compressobj(memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
            sections.append(packer.compress(plane.astype(np.uint8).data) + packer.flush())
        body = b"".join([_PREFIX.pack(MAGIC, VERSION, *map(len, sections)), *sections])
        return body + hashlib.sha256(body).digest()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            stored_header, *planes = _read_sections(Path(path))
            header = msgspec.json.decode(_inflate(stored_header, MAX_HEADER_BYTES), type=_Header)
            count = _count_weights(header.architecture)
            high, low = (np.frombuffer(_inflate(plane, count), np.uint8) for plane in planes)
            if not len(high) == len(low) == count:
                raise ValueError(f"it does not hold the {count:,} weights of its architecture")
            codes = high.astype(np.uint16) << np.uint16(8) | low
            return cls(header.architecture, from_description(header.tokenizer), codes)
        except (ValueError, msgspec.DecodeError, zlib.error, RecursionError) as error:
            raise ValueError(f"cannot load {path}: {error}") from error


def shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    """Each tensor's name and shape, in the order of the file."""
    width, inner = architecture.width, architecture.feed_forward
    block = {
        "attention_norm": (width,),
        "attention.qkv": (3 * width, width),
        "attention.out": (width, width),
        "feed_forward_norm": (width,),
        "feed_forward.up": (inner, width),
        "feed_forward.down": (width, inner),
    }
    if architecture.gated:
        block["feed_forward.gate"] = (inner, width)
    layout: dict[str, tuple[int, ...]] = {"embedding": (architecture.vocabulary, width)}
    for layer in range(architecture.layers):
        layout |= {f"blocks.{layer}.{name}": shape for name, shape in block.items()}
    layout["norm"] = (width,)
    if not architecture.tied:
        layout["head"] = layout["embedding"]
    return {f"{name}.weight": shape for name, shape in layout.items()}


def _count_weights(architecture: Architecture) -> int:
    """Also holds the architecture to the limits, before anything of its size is allocated."""
    if architecture.layers > MAX_LAYERS:
        raise ValueError(f"{architecture.layers:,} layers are over the limit of {MAX_LAYERS}")
    if (reach := max([architecture.context, *(architecture.distances or ())])) > MAX_REACH:
        raise ValueError(f"a context or distance of {reach:,} is over the limit of {MAX_REACH:,}")
    if (count := sum(map(math.prod, shapes(architecture).values()))) > MAX_WEIGHTS:
        raise ValueError(f"{count:,} weights are over the limit of {MAX_WEIGHTS:,}")
    return count


def _describe_in_full(tokenizer: Tokenizer) -> dict[str, Any]:
    """Even GPT-2's tokenizer goes into the file, which then needs no network and hides no bytes."""
    if not isinstance(tokenizer, SubwordTokenizer):
        return describe(tokenizer)
    definition = tokenizer.backend.to_str()
    return {"kind": "subwords", "name": tokenizer.name, "start": tokenizer.start, "definition": definition}


def _read_sections(path: Path) -> list[bytes]:
    with path.open("rb") as file:
        prefix = file.read(_PREFIX.size)
        if not MAGIC.startswith(prefix[: len(MAGIC)]):
            raise ValueError("it is not a packed IGLA model")
        if len(prefix) < _PREFIX.size:
            raise ValueError(f"it is truncated, with only {len(prefix)} bytes")
        _, version, *sizes = _PREFIX.unpack(prefix)
        if version != VERSION:
            raise ValueError(f"it has format version {version}, and this program reads version {VERSION}")
        found, expected = path.stat().st_size, _PREFIX.size + sum(sizes) + _DIGEST_BYTES
        if expected > 2 * (MAX_WEIGHTS + MAX_HEADER_BYTES):
            raise ValueError(f"it is damaged, or over the limit of {MAX_WEIGHTS:,} weights")
        if found != expected:
            state = "truncated" if found < expected else "damaged"
            raise ValueError(f"it is {state}, with {found:,} bytes where {expected:,} were written")
        sections, digest = [file.read(size) for size in sizes], hashlib.sha256(prefix)
        for section in sections:
            digest.update(section)
        if digest.digest() != file.read():
            raise ValueError("it is damaged: its contents do not match their checksum")
    return sections


def _inflate(stored: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj()
    content = unpacker.decompress(stored, limit + 1)
    if len(content) > limit or not unpacker.eof:
        raise ValueError(f"a compressed section does not end within {limit:,} bytes")
    return content

"""MNIST, by LeCun, Cortes and Burges: whole, or the sample that ships in the package."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from .downloads import Published

_SAMPLE_SHA256 = "2af142e4d1e40d123f5fbfab6178386b83ffa7e7eea0aa12a76b56fce754bc07"
_FILES = [
    Published(f"mnist/{name}", f"https://ossci-datasets.s3.amazonaws.com/mnist/{name}", sha256)
    for name, sha256 in {
        "train-images-idx3-ubyte.gz": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
        "train-labels-idx1-ubyte.gz": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
        "t10k-images-idx3-ubyte.gz": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
        "t10k-labels-idx1-ubyte.gz": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
    }.items()
]


@dataclass(frozen=True)
class Digits:
    """Images as rows of 784 grey levels, with their labels. The arrays are shared and read-only."""

    name: str
    sha256: str
    train_images: NDArray[np.uint8]
    train_labels: NDArray[np.uint8]
    test_images: NDArray[np.uint8]
    test_labels: NDArray[np.uint8]


@cache
def mnist(full: bool = False) -> Digits:
    """All of MNIST, or its first 10,000 training digits with the whole test set."""
    files = [file.read() for file in _FILES] if full else _sample()
    train_images, train_labels, test_images, test_labels = (_from_idx(file) for file in files)
    digest = hashlib.sha256(b"".join(files)).hexdigest()
    return Digits(
        "mnist" if full else "mnist-sample", digest, train_images, train_labels, test_images, test_labels
    )


def _sample() -> list[bytes]:
    file = resources.files(__package__) / "mnist-sample.npz"
    content = file.read_bytes()
    if hashlib.sha256(content).hexdigest() != _SAMPLE_SHA256:
        raise ValueError(f"{file} is corrupt. Install the package again.")
    with np.load(io.BytesIO(content)) as arrays:
        return [arrays[name].tobytes() for name in arrays.files]


def _from_idx(content: bytes) -> NDArray[np.uint8]:
    dimensions = content[3]
    values = np.frombuffer(content, np.uint8, offset=4 + 4 * dimensions)
    return values if dimensions == 1 else values.reshape(-1, 784)

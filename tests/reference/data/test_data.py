import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from harness.reference.data import corpus, mnist, read_text
from harness.reference.data.downloads import Published

CONTENT = b"digits" * 100
HASH = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder served on loopback, and its address."""
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HARNESS_DATA", raising=False)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield tmp_path / "set.gz", Published("set.gz", f"http://127.0.0.1:{server.server_port}/set.gz", HASH)
        server.shutdown()


def test_a_file_is_downloaded_once_and_pinned_by_its_decompressed_content(mirror):
    served, published = mirror
    served.write_bytes(gzip.compress(CONTENT + b"!"))
    with pytest.raises(OSError, match=r"set\.gz from http.*HARNESS_DATA"):
        published.read()
    served.write_bytes(gzip.compress(CONTENT, 1))
    assert published.read() == CONTENT
    served.unlink()
    assert published.read() == CONTENT


def test_a_missing_or_corrupt_file_in_the_data_folder_is_named_and_never_replaced(mirror, monkeypatch):
    served, published = mirror
    served.write_bytes(gzip.compress(CONTENT))
    folder = served.parent / "data"
    folder.mkdir()
    monkeypatch.setenv("HARNESS_DATA", str(folder))
    with pytest.raises(FileNotFoundError, match=r"set\.gz is not in HARNESS_DATA.*http://127"):
        published.read()
    for damaged in (gzip.compress(CONTENT)[:-9], gzip.compress(b"other"), b"plain"):
        (folder / "set.gz").write_bytes(damaged)
        with pytest.raises(ValueError, match=r"set\.gz is corrupt"):
            published.read()


def test_the_sample_has_mnists_whole_test_set():
    digits = mnist()
    assert (digits.train_images.shape, digits.test_images.shape) == ((10_000, 784), (10_000, 784))
    assert np.bincount(digits.test_labels).tolist() == [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]
    assert digits.train_labels[:5].tolist() == [5, 0, 4, 1, 9]


def test_the_embedded_text_splits_without_repeating_a_paragraph():
    text = corpus()
    assert text.train + text.dev + text.test == text.text
    assert len(text.test) == pytest.approx(len(text.text) / 10, abs=1)
    paragraphs = [" ".join(part.split()) for part in text.text.split("\n\n")]
    assert len(set(paragraphs)) == len(paragraphs) > 1000


def test_text_reads_the_same_however_it_was_saved(tmp_path):
    file, clean = tmp_path / "text.txt", "naïve\nline 😀\n"
    for saved in (clean, "\ufeff" + clean.replace("\n", "\r\n"), clean.replace("\n", "\r")):
        file.write_bytes(saved.encode())
        assert read_text(file) == clean
    file.write_bytes(clean.encode("utf-16"))
    assert read_text(file, "utf-16") == clean
    with pytest.raises(ValueError, match="--encoding"):
        read_text(file)


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("hex", "unknown --encoding"), ("utf-9", "unknown --encoding"), ("utf-8", "a NUL")],
)
def test_a_wrong_encoding_or_a_nul_is_named(tmp_path, encoding, cause):
    (tmp_path / "text").write_bytes(b"one\0two")
    with pytest.raises(ValueError, match=cause):
        read_text(tmp_path / "text", encoding)

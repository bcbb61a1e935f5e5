"""Published files, fetched once or taken from `HARNESS_DATA`, and checked against a pinned hash."""

import gzip
import hashlib
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

from harness.locations import cache_folder


@dataclass(frozen=True)
class Published:
    """A public file. The hash is of its decompressed content, because mirrors gzip differently."""

    name: str
    address: str
    sha256: str

    def read(self) -> bytes:
        """The decompressed content. A missing or corrupt file raises; nothing stands in for it."""
        folder = os.environ.get("HARNESS_DATA")
        if not folder:
            return self._download().read_bytes()
        path = Path(folder).expanduser() / self.name
        if not path.is_file():
            raise FileNotFoundError(
                f"{self.name} is not in HARNESS_DATA ({folder}). "
                f"Put it there from {self.address}, or unset HARNESS_DATA to download it."
            )
        try:
            content = self._unpack(path)
            if hashlib.sha256(content).hexdigest() != self.sha256:
                raise ValueError(f"its SHA-256 is not {self.sha256}")
        except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{path} is corrupt: {error}. Replace it from {self.address}") from None
        return content

    def _unpack(self, path: Path) -> bytes:
        content = path.read_bytes()
        return gzip.decompress(content) if self.name.endswith(".gz") else content

    def _download(self) -> Path:
        import pooch

        def fetch(address: str, target: str, registry: object) -> None:
            pooch.HTTPDownloader()(address, target, registry)
            Path(target).write_bytes(self._unpack(Path(target)))

        stored = cache_folder() / "data" / self.name.removesuffix(".gz")
        stored.parent.mkdir(parents=True, exist_ok=True)
        try:
            pooch.retrieve(
                self.address, f"sha256:{self.sha256}", stored.name, stored.parent, downloader=fetch
            )
        except (OSError, ValueError, EOFError, zlib.error) as error:
            raise OSError(
                f"could not download {self.name} from {self.address} ({type(error).__name__}). "
                "Set HARNESS_DATA to a folder that holds it."
            ) from error
        return stored

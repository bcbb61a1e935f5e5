"""The artifact cache: one checksummed file per key, in a folder that only its owner can open.

Entries are pickles, so the cache holds only what this user's own runs wrote.
"""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from pathlib import Path

import msgspec
from filelock import FileLock

from harness.claims.context import Settings, current, evaluating
from harness.claims.notes import Notes
from harness.files import write_atomically
from harness.locations import cache_folder

from . import reads
from .fingerprint import fingerprint
from .sources import source_files

_FORMAT = "v1"
_CHECKSUM_BYTES = 32


class _Entry(msgspec.Struct):
    files: dict[str, str]
    notes: Notes
    value: bytes


def fetch[T](build: Callable[..., T], call: inspect.BoundArguments) -> T:
    """The result of the call, from the cache when it is there, whole and current."""
    settings = current().settings
    with reads.unwatched():
        key, modules = fingerprint(build, call.arguments, settings_key(settings))
        folder = cache_folder() / "artifacts" / _FORMAT
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{build.__name__.strip('<>')}-{key[:32]}"
    with FileLock(path.with_suffix(".lock")):
        entry = _load(path)
        if entry is None:
            with evaluating(settings, detailed=True) as notes, reads.watching() as inputs:
                built = build(*call.args, **call.kwargs)
            _add_modules(inputs, modules, build.__module__)
            entry = _Entry(inputs.files, notes, pickle.dumps(built))
            del built
            body = msgspec.msgpack.encode(entry)
            write_atomically(path, hashlib.sha256(body).digest() + body)
    current().notes.absorb(entry.notes)
    reads.inherit(entry.files)
    value: T = pickle.loads(entry.value)
    return value


def settings_key(settings: Settings) -> tuple[object, ...]:
    """The settings, with the text's content in place of its name."""
    text = settings.text and reads.content_hash(Path(settings.text))
    return msgspec.structs.astuple(msgspec.structs.replace(settings, text=text))


def _add_modules(inputs: reads.Inputs, modules: set[str], home: str) -> None:
    """Depend on the code that was imported by name, and on the files that all the code holds in memory."""
    with reads.unwatched():
        named = {name: file for root in inputs.imported - modules for name, file, _ in source_files(root)}
        for name in named.keys() - modules:
            inputs.note(Path(named[name]), "read")
        reads.add_held(inputs, modules | named.keys(), home)


def _load(path: Path) -> _Entry | None:
    if not path.exists():
        return None
    content = memoryview(path.read_bytes())
    body = content[_CHECKSUM_BYTES:]
    if hashlib.sha256(body).digest() != content[:_CHECKSUM_BYTES]:
        return None
    entry = msgspec.msgpack.decode(body, type=_Entry)
    return entry if reads.unchanged(entry.files) else None

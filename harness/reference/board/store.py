"""Boards in an SQLite file, one for each user.

A process keeps its board in memory. Every saved row carries the revision that wrote it, so a process
catches up with the others by reading only the rows that are newer than its own copy.
"""

import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from .learner import Board, chat_board
from .lexicon import Lesson, Lexicon
from .sponge import Cell
from .words import check

APPLICATION = int.from_bytes(b"PhiB")
# Raise it when the tables, the polymer code or the features change.
VERSION = 1
PATIENCE = 60.0  # seconds to wait for another process's write

_ROW = "user TEXT NOT NULL, revision INTEGER NOT NULL, checksum INTEGER NOT NULL"
_SCHEMA = (
    f"CREATE TABLE boards ({_ROW}, clock INTEGER, PRIMARY KEY (user))",
    f"CREATE TABLE lessons ({_ROW}, lesson INTEGER, prompt TEXT, answer TEXT,"
    " features BLOB, answers BLOB, votes BLOB, PRIMARY KEY (user, lesson))",
    f"CREATE TABLE cells ({_ROW}, cell INTEGER, polymer TEXT,"
    " written INTEGER, touched INTEGER, teaches INTEGER, PRIMARY KEY (user, cell))",
    "CREATE INDEX newer_lessons ON lessons (user, revision)",
    "CREATE INDEX newer_cells ON cells (user, revision)",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)
_BATCH = 25_000  # rows in memory at once while loading
_NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "PERM", "READONLY"))


class Store:
    """One user's board. A change is on disk when its `with` block ends; if that raises, nothing changed."""

    def __init__(self, path: Path, user: str) -> None:
        check(user, "user name")
        self.path, self.user = path, user
        self._discard()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
        with self._explained():
            self._db = sqlite3.connect(path.absolute(), timeout=PATIENCE, isolation_level=None)
            self._prepare()
        self.read()

    def close(self) -> None:
        self._db.close()

    def read(self) -> Board[Lexicon]:
        """The board as it now stands, for looking at."""
        with self._transaction("DEFERRED"):
            self._catch_up()
        return self._board

    @contextmanager
    def changing(self) -> Iterator[Board[Lexicon]]:
        with self._transaction("IMMEDIATE"):
            self._catch_up()
            yield self._board
            self._save()

    def change_at_length[T](self, change: Callable[[Board[Lexicon]], T]) -> T:
        """Make a long change without keeping other chats waiting, unless one changes this very board."""
        with self._explained():
            result = change(self.read())
        with self._transaction("IMMEDIATE"):
            if any(self._newer("boards")):
                self._discard()
                self._catch_up()
                result = change(self._board)
            self._save()
        return result

    def scrub(self) -> None:
        """Rewrite the file and empty its log, since both keep old copies of rows that have changed."""
        with self._explained():
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise OSError(f"another program is reading {self.path}, so old text remains. Forget again.")

    def _prepare(self) -> None:
        with self._transaction("DEFERRED"):
            blank = self._is_blank()
            if self._db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("SQLite's check of its pages failed")
        self._db.execute("PRAGMA synchronous = FULL")
        self._db.execute("PRAGMA fullfsync = ON")  # without it, macOS leaves a commit in the drive's cache
        self._db.execute("PRAGMA wal_autocheckpoint = 200")  # pages; a longer log makes one reply slow
        if blank:
            self._start_log()
            with self._transaction("IMMEDIATE"):
                for statement in _SCHEMA if self._is_blank() else ():
                    self._db.execute(statement)

    def _start_log(self) -> None:
        # When two processes do this at once, SQLite fails one of them without waiting.
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _is_blank(self) -> bool:
        application, version, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != APPLICATION and (application or tables):
            raise ValueError(f"{self.path} is another program's database. Name a different --store.")
        if application and version != VERSION:
            raise ValueError(f"{self.path} has store format {version}, and this version reads only {VERSION}")
        return not application

    def _discard(self) -> None:
        self._board, self._revision = chat_board(), 0

    def _catch_up(self) -> None:
        latest = next(self._newer("boards"), None)
        if latest is None:
            return
        for rows in self._newer("lessons", "ORDER BY lesson"):
            self._board.weights.restore([Lesson(*row[1:]) for row in rows])
        for rows in self._newer("cells"):
            for row in rows:
                self._board.sponge.restore(Cell(*row[1:]))
        [(self._revision, self._board.clock)] = latest

    def _newer(self, table: str, order: str = "") -> Iterator[list[tuple[Any, ...]]]:
        """Batches of checked rows, each as its revision and then its own fields."""
        # Left to itself, SQLite reads all of a user's rows to avoid sorting the few new ones.
        index = f"INDEXED BY newer_{table}" if order and self._revision else ""
        query = f"SELECT * FROM {table} {index} WHERE user = ? AND revision > ? {order}"
        cursor = self._db.execute(query, (self.user, self._revision))
        while rows := cursor.fetchmany(_BATCH):
            if any(row[2] != _checksum(row[:2] + row[3:]) for row in rows):
                raise sqlite3.DatabaseError(f"a row of its {table} does not match its checksum")
            yield [row[1:2] + row[3:] for row in rows]

    def _save(self) -> None:
        self._revision += 1
        self._write("boards", (self._board.clock,))
        for table, part in (("lessons", self._board.weights), ("cells", self._board.sponge)):
            for number in sorted(part.changed):
                self._write(table, part.saved(number))
            part.changed.clear()

    def _write(self, table: str, fields: Sequence[object]) -> None:
        row = (self.user, self._revision, _checksum((self.user, self._revision, *fields)), *fields)
        self._db.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute(f"BEGIN {kind}")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn SQLite's errors into messages. After any error, the copy in memory may be half changed."""
        try:
            yield
        except BaseException as error:
            self._discard()
            if not isinstance(error, sqlite3.DatabaseError | UnicodeDecodeError):
                raise
            if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                raise OSError(f"cannot use the store {self.path}: {error}") from None
            raise OSError(
                f"{self.path} is damaged, or is not a board store: {str(error)[:100]}. "
                "Restore a copy, or teach an export to a new --store."
            ) from None


def _checksum(row: Sequence[object]) -> int:
    return zlib.crc32(msgspec.msgpack.encode(row))

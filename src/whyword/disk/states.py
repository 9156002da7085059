"""Remember the frozen encoder's states, so that no text is read twice. States can give their texts away."""

import hashlib
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from whyword.arrays import Array
from whyword.errors import InputError

log = logging.getLogger("whyword")

_IN_MEMORY = 2**30  # bytes, or 700,000 subwords of the default encoder
_SUFFIX = ".whyword-states"
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SETUP = """
    PRAGMA page_size = 16384; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS states (key BLOB PRIMARY KEY, subwords INTEGER, numbers BLOB, checksum INTEGER)
"""


class StateStore:
    """Holds the first states in memory, and the rest in a nameless file. Given a `path`, all go to that file too.

    Whatever goes wrong with the file costs only the time to read again.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._space, self._warned = path, _IN_MEMORY, False
        self._held: dict[bytes, Array] = {}
        self._file: sqlite3.Connection | None = None

    @classmethod
    def at(cls, folder: str | Path, encoder: str) -> "StateStore":
        """`encoder` is a digest of all that decides the states, besides the text."""
        path = Path(folder).expanduser() / f"{encoder}{_SUFFIX}"
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if all(_SUFFIX in own.name for own in path.parent.iterdir()):  # One with other uses keeps its rights.
                path.parent.chmod(0o700)
            _make_private(path)
        except OSError as error:
            raise InputError(f"Cannot keep a cache in {folder}: {error.strerror}. Choose another folder.") from error
        return cls(path)

    def get(self, window: bytes) -> Array | None:
        if (states := self._held.get(window)) is None and (self.path or self._file):
            with self._forgiving():
                query = "SELECT subwords, CAST(numbers AS BLOB), checksum FROM states WHERE key = ?"
                for subwords, numbers, checksum in self._opened().execute(query, [_key(window)]).fetchall():
                    if checksum == _checksum(window, subwords, numbers or b""):
                        states = np.frombuffer(numbers, np.float16).reshape(subwords, -1)
                        self._hold(window, states)
        return states

    def update(self, read: dict[bytes, Array]) -> None:
        """`read` has [subwords, width] in half precision for each window."""
        rows = [
            (_key(window), len(states), numbers := states.tobytes(), _checksum(window, len(states), numbers))
            for window, states in read.items()
            if not self._hold(window, states) or self.path
        ]
        if rows:
            with self._forgiving(), self._opened() as file:
                file.executemany("INSERT OR REPLACE INTO states VALUES (?, ?, ?, ?)", rows)

    def __del__(self) -> None:
        if self._file:
            self._file.close()

    def _hold(self, window: bytes, states: Array) -> bool:
        self._space -= states.nbytes
        if self._space >= 0:
            self._held[window] = states
        return self._space >= 0

    def _opened(self) -> sqlite3.Connection:
        if self._file is None:
            if self.path:
                _make_private(self.path)  # SQLite gives its journal the same rights.
            self._file = sqlite3.connect(self.path or "", timeout=30, check_same_thread=False)
            self._file.executescript(_SETUP)
        return self._file

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if not self._warned:
                place = self.path or "a temporary file"
                log.warning(f"The encoder's states could not be kept in {place} ({error}), so some are read again.")
            self._warned = True
            if self._file and getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
                self._file.close()
                self._file = None
                with suppress(OSError):
                    os.unlink(self.path or "")


def _make_private(path: Path) -> None:
    path.touch(0o600)
    path.chmod(0o600)


def _key(window: bytes) -> bytes:
    return hashlib.sha256(window).digest()


def _checksum(window: bytes, subwords: int, numbers: bytes) -> int:
    return zlib.crc32(numbers, zlib.crc32(repr(subwords).encode() + window))

"""Connections to the library file: many readers, and one writer across all processes."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cbir.errors import BadLibrary, BadOption
from cbir.store import format

_CHECKED_BYTES = 256 << 20  # a smaller file is checked in full before the first write to it
_DAMAGED = "is damaged, or is no cbir library. Restore a backup, or choose another file."
_ADVICE = {
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow: its disk is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check its disk for space and faults.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its name and permissions.",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions, and its folder's.",
    sqlite3.SQLITE_BUSY: "is held by another program. Close that and try again.",
}


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about a file into advice."""
    try:
        yield
    except sqlite3.Error as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if advice is None:
            raise
        raise BadLibrary(f"{path} {advice}") from error


@contextmanager
def _creating(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadLibrary(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._watcher: sqlite3.Connection | None = None
        self._watching = threading.Lock()
        self._writing = threading.Lock()
        self._checked = self._closed = False
        if path.drive.startswith("\\\\"):
            raise BadLibrary(f"{path} is on a network share. Keep the library on a local disk.")
        if not path.exists():
            with _creating(path):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
        with _explained(path):
            if format.version_of(path) < format.newest_version():
                with self.lock("write"), closing(self._connect()) as db:
                    path.chmod(0o600)
                    format.upgrade(db, path)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One snapshot of the library."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, rolled back on any exception."""
        # SQLite would queue writers itself, but before 3.51.3 a write can corrupt a file that
        # another connection is checkpointing.
        with self._writing, self.lock("write"), self._transaction("BEGIN IMMEDIATE") as db:
            self._check_once(db)
            yield db

    @contextmanager
    def lock(self, purpose: str, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Keep other threads and processes from the same purpose. A dead process holds nothing."""
        import filelock  # slow to import, and a search never needs it

        lock = filelock.FileLock(self._beside(f"-{purpose}.lock"), mode=0o600)
        with _creating(self.path):
            while not lock.is_locked:
                try:
                    lock.acquire(timeout=0.1, poll_interval=0.005)
                except filelock.Timeout:
                    waiting()
        try:
            yield
        finally:
            lock.release()

    def generation(self) -> int:
        """A number that changes with every commit, by any process."""
        with self._watching, _explained(self.path):
            self._watcher = self._watcher or self._connect()
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def backup(self, target: Path) -> None:
        """Write a whole copy. It appears under its name only when it is complete."""
        if target.exists():
            raise BadOption(f"{target} exists already. Choose a new name for the backup.")
        partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
        with _creating(target):
            partial.touch(mode=0o600)
            try:
                with (
                    self.reading() as db,
                    _explained(target),
                    closing(sqlite3.connect(partial)) as copy,
                ):
                    db.backup(copy)
                partial.rename(target)
            finally:
                partial.unlink(missing_ok=True)

    def close(self) -> None:
        """Close every connection. The last user to do so leaves a single file."""
        self._closed = True
        with self._watching:
            if self._watcher:
                self._watcher.close()
                self._watcher = None
        while self._idle:
            self._idle.pop().close()
        if not self._beside("-wal").exists():
            for purpose in ("write", "scan"):
                with suppress(OSError):
                    self._beside(f"-{purpose}.lock").unlink()

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    def _connect(self) -> sqlite3.Connection:
        if self._closed:
            raise BadLibrary(f"{self.path} has been closed. Open it again.")
        db = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
        db.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;"
            "PRAGMA journal_size_limit = 67108864; PRAGMA temp_store = MEMORY;"
        )
        return db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with _explained(self.path):
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                db.execute(begin)
                yield db
                db.commit()
            finally:
                db.rollback()
                if self._closed:
                    db.close()
                else:
                    self._idle.append(db)

    def _check_once(self, db: sqlite3.Connection) -> None:
        due = not self._checked and self.path.stat().st_size <= _CHECKED_BYTES
        if due and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise BadLibrary(f"{self.path} {_DAMAGED}")
        self._checked = True

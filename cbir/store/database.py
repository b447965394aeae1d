"""Connections to the library file: many readers, and one writer across all processes."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from cbir.errors import BadLibrary
from cbir.store import format, locks, partials, text_index, wal
from cbir.store.change_time import change_time
from cbir.store.failures import DAMAGED, explained, trying

log = logging.getLogger(__name__)

T = TypeVar("T")


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._watcher: sqlite3.Connection | None = None
        self._watching = threading.Lock()
        self._writing = threading.Lock()
        self._has_written = self._closed = False
        self._file_time = 0  # when the file was last seen to fit its log
        self._remembered = lru_cache(maxsize=256)(self._read)
        self._remembered_at = 0  # a generation
        if path.drive.startswith("\\\\"):
            raise BadLibrary(f"{path} is on a network share. Keep the library on a local disk.")
        try:
            with trying("open", path):
                self._open()
        except BaseException:
            self.close()
            raise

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
        with self._writing, self.lock("write"):
            if not self._has_written:
                self._prepare_to_write()
            elif self._was_replaced():
                raise BadLibrary(f"{self.path} was replaced while in use. Start cbir again.")
            with self._transaction("BEGIN IMMEDIATE") as db:
                changes = db.total_changes
                yield db
                if db.total_changes != changes:
                    wal.renew_id(db)

    def lock(
        self, purpose: str, waiting: Callable[[], None] = lambda: None
    ) -> AbstractContextManager[None]:
        """Keep other threads and processes from the same purpose."""
        return locks.holding(locks.file_for(self.path, purpose), waiting)

    def generation(self) -> int:
        """A number that changes with every commit, by any process."""
        with self._watching, explained(self.path):
            self._watcher = self._watcher or self._connect()
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def remembered(self, read: Callable[..., T], *arguments: Any) -> T:
        """`read(db, *arguments)`, done once for each generation. Callers share the result."""
        generation = self.generation()
        if generation != self._remembered_at:
            self._remembered.cache_clear()  # or each commit would leave a copy of a large result
            self._remembered_at = generation
        result: T = self._remembered(generation, read, *arguments)
        return result

    def close(self) -> None:
        """Close every connection. The last user to do so leaves a single file."""
        if self._has_written and not self._closed:
            with suppress(OSError, BadLibrary):
                wal.set_aside_if_foreign(self.path, held_open=True)
        self._closed = True
        with self._watching:
            if self._watcher:
                self._watcher.close()
                self._watcher = None
        while self._idle:
            self._idle.pop().close()
        with suppress(OSError):
            if not wal.log_of(self.path).exists():
                locks.remove_all(self.path)

    def _open(self) -> None:
        wal.set_aside_if_foreign(self.path)
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        with closing(format.connect_untouched(self.path)) as db:
            version = format.version(db, self.path)
            if wal.is_cut_off(self.path, format.page_size(db)):
                raise BadLibrary(f"{self.path} {DAMAGED}")
        if version < format.newest_version():
            if not format.is_small(self.path):
                log.warning("Upgrading %s, which can take some minutes.", self.path)
            with self.lock("write"), closing(self._connect()) as db:
                format.upgrade(db, self.path)
                wal.checkpoint(db)
        for suffix in ("", "-wal", "-shm"):
            _make_private(format.beside(self.path, suffix))
        self._idle.append(self._connect())  # which shows a restore that the file is in use

    def _read(self, _generation: int, read: Callable[..., Any], *arguments: Any) -> Any:
        with self.reading() as db:
            return read(db, *arguments)

    def _was_replaced(self) -> bool:
        with trying("use", self.path):
            file_time = change_time(self.path)
            if file_time != self._file_time and wal.is_foreign(self.path):
                return True
        self._file_time = file_time
        return False

    def _connect(self) -> sqlite3.Connection:
        if self._closed:
            raise BadLibrary(f"{self.path} has been closed. Open it again.")
        db = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
        db.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;"
            "PRAGMA journal_size_limit = 67108864; PRAGMA temp_store = MEMORY;"
            # Off in some builds, where triggers could then call none of our functions.
            "PRAGMA trusted_schema = ON;"
        )
        text_index.define_functions(db)
        return db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with explained(self.path):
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

    def _prepare_to_write(self) -> None:
        with self._transaction("BEGIN IMMEDIATE") as db:
            check = "PRAGMA quick_check(1)"
            if format.is_small(self.path) and db.execute(check).fetchone() != ("ok",):
                raise BadLibrary(f"{self.path} {DAMAGED}")
            # With a new id in the file itself, no copy that was made until now fits the log.
            wal.renew_id(db)
            db.commit()
            wal.checkpoint(db)
        partials.remove_abandoned(self.path)
        self._has_written = True


def _make_private(file: Path) -> None:
    """A download, or a copy from a memory stick, arrives readable by all."""
    with suppress(OSError):  # it is not there, is another account's, or its disk has no modes
        if (mode := file.stat().st_mode) & 0o077:
            file.chmod(mode & 0o700)

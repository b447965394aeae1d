"""The write-ahead log, and whether it was written for the file that it lies beside.

SQLite applies any log that has the right name, so a backup that is copied over a killed library
would get that library's last changes. Therefore each commit gives the library a new random id,
and writes the old id beside it. A log belongs to a file if it holds that file's id.

The layouts of the log and of the file's header are at https://sqlite.org/fileformat2.html.
"""

import logging
import os
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cbir.store import format, locks
from cbir.store.change_time import change_time
from cbir.store.failures import code_of

log = logging.getLogger(__name__)

_TAG = b"\0cbir id"  # begins every id, so that ids can be found in a page's bytes
_NO_ID = _TAG + bytes(16)  # of a file that is new, upgraded or backed up, until its next commit
_LOG_HEADER = struct.Struct(">8xI4x8s8x")  # page size, salt
_FRAME_HEADER = struct.Struct(">II8s8x")  # page number, nonzero for a commit, salt
_FILE_HEADER = struct.Struct(">24xI32xI")  # change counter, format version


class _Frame(NamedTuple):
    number: int
    commits: bool
    page: bytes


class _Header(NamedTuple):
    counter: int  # rises by at most one with each commit, and is 1 in a backup
    version: int

    @classmethod
    def of(cls, page: bytes) -> "_Header":
        return cls(*_FILE_HEADER.unpack_from(page))


def log_of(path: Path) -> Path:
    return format.beside(path, "-wal")


def renew_id(db: sqlite3.Connection) -> None:
    row = (1, _id(db), _TAG + os.urandom(16))
    db.execute("INSERT OR REPLACE INTO last_commit VALUES (?, ?, ?)", row)


def clear_id(db: sqlite3.Connection) -> None:
    """Make a copy a stranger to the log of its original."""
    if _id(db) != _NO_ID:
        db.execute("DELETE FROM last_commit")


def checkpoint(db: sqlite3.Connection) -> None:
    """Write the log into the file, as far as readers allow. The next commit begins a new log."""
    db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def set_aside_if_foreign(path: Path, held_open: bool = False) -> None:
    """Keep SQLite from applying another file's log. That file may still want it, so it stays."""
    if not is_foreign(path):
        return
    with locks.holding(locks.file_for(path, "write")):
        if is_foreign(path):  # the first look may have fallen between another's commits
            aside = format.dated(log_of(path), "set-aside")
            if held_open:  # a connection would apply it as it closes, under whatever name
                shutil.copy2(log_of(path), aside)
                os.truncate(log_of(path), 0)
            else:
                log_of(path).rename(aside)
                format.beside(path, "-shm").unlink(missing_ok=True)
            log.warning(
                "The log beside %s was written for the file that was there before. "
                "It is set aside as %s; delete it unless you still want that file.",
                path,
                aside.name,
            )


def is_foreign(path: Path) -> bool:
    """Whether the log has commits that were made to another file. Neither is changed."""
    if not any(frame.commits for frame in _frames(path)):
        return False
    if not (path.exists() and path.stat().st_size):
        return True
    try:
        with closing(format.connect_alone(path)) as db:
            db.execute("PRAGMA writable_schema = ON")  # or a file that was growing cannot be read
            application, version = format.identity(db)
            own_id = _id(db)
    except sqlite3.DatabaseError:
        return False  # killed while it took in its log, which will now complete it
    has_ids, has_own_id, headers = False, False, []
    for frame in _frames(path):
        has_ids |= _TAG in frame.page
        has_own_id |= own_id in frame.page
        if has_own_id and version > 1:
            return False
        if frame.number == 1:
            headers.append(_Header.of(frame.page))
    if has_ids and not has_own_id:
        return True
    # Format 1, migrations and other programs write no ids. Such a log stays unless proved foreign.
    return application == format.APPLICATION_ID and (
        (bool(headers) and headers[-1].version < version)
        or (own_id == _NO_ID and _is_of_another_time(path, headers))
        or _spoils(path)
    )


def is_cut_off(path: Path, page_size: int) -> bool:
    """Whether the file ends within a page that the log lacks. SQLite would fill it with zeros."""
    whole_pages, rest = divmod(path.stat().st_size, page_size)
    return bool(rest) and all(frame.number != whole_pages + 1 for frame in _frames(path))


def _id(db: sqlite3.Connection) -> bytes:
    try:
        row = db.execute("SELECT id FROM last_commit").fetchone()
    except sqlite3.OperationalError as error:
        if code_of(error) != sqlite3.SQLITE_ERROR:
            raise
        return _NO_ID  # there is no such table
    return row[0] if row else _NO_ID


def _frames(path: Path) -> Iterator[_Frame]:
    """The log's pages, oldest first, up to what is left of an earlier log with another salt."""
    try:
        stream = log_of(path).open("rb")
    except FileNotFoundError:
        return
    with stream:
        header = stream.read(_LOG_HEADER.size).ljust(_LOG_HEADER.size, b"\0")
        page_size, salt = _LOG_HEADER.unpack(header)
        if not 512 <= page_size <= 65536:  # empty, or no log at all
            return
        size = _FRAME_HEADER.size + page_size
        while len(frame := stream.read(size)) == size:
            number, commits, frame_salt = _FRAME_HEADER.unpack_from(frame)
            if frame_salt != salt:
                return
            yield _Frame(number, bool(commits), frame[_FRAME_HEADER.size :])


def _is_of_another_time(path: Path, logged: list[_Header]) -> bool:
    """Whether the log does not go on from the file, or the file is a backup put there after it."""
    # Closing this would drop the locks of our own connections, but those give a file an id
    # before they log anything else.
    with path.open("rb") as stream:
        counter = _Header.of(stream.read(_FILE_HEADER.size)).counter
    if logged and not logged[0].counter - 1 <= counter <= logged[-1].counter:
        return True
    last_logged = log_of(path).stat().st_mtime_ns
    # A move, or a copy that keeps times, shows only in the change time.
    log_stayed = change_time(log_of(path)) == last_logged
    arrived = change_time(path) if log_stayed else path.stat().st_mtime_ns
    return counter == 1 and arrived > last_logged


def _spoils(path: Path) -> bool:
    """Whether the file is sound alone, but not with the log."""
    with closing(format.connect_to_read(path)) as db:
        if format.is_sound(db):
            return False
    with closing(format.connect_alone(path)) as db:
        return format.is_sound(db)

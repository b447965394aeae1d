"""What SQLite and the system say about a library file, turned into advice."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cbir.errors import BadLibrary

DAMAGED = "is damaged, or is no cbir library. Bring back a backup with `cbir restore FILE`."
_ADVICE = {
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow: its disk is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check its disk for space and faults.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its name and permissions.",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions, and its folder's.",
    sqlite3.SQLITE_BUSY: "is held by another program. Close that and try again.",
}


def code_of(error: sqlite3.Error) -> int:
    """SQLite's primary result code, or 0 for an error of Python's own module."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: sqlite3.Error) -> bool:
    return _ADVICE.get(code_of(error)) == DAMAGED


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Explain SQLite's complaints."""
    try:
        yield
    except sqlite3.Error as error:
        # Ours fail only when a signal arrives within them, and `sqlite3` drops the exception.
        if str(error) == "user-defined function raised exception":
            raise KeyboardInterrupt from None
        if advice := _ADVICE.get(code_of(error)):
            raise BadLibrary(f"{path} {advice}") from error
        raise


@contextmanager
def trying(action: str, path: Path) -> Iterator[None]:
    """Explain the system's complaints too. `action` is a verb, such as "open"."""
    try:
        with explained(path):
            yield
    except OSError as error:
        advice = "Check its name, its disk and its folder's permissions."
        raise BadLibrary(f"Cannot {action} {path}: {error.strerror}. {advice}") from error

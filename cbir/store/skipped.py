"""Files and folders that could not be indexed, and why."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from cbir.paths import from_key
from cbir.records import Skipped
from cbir.store import settings

_DECODERS = "skipping decoders"  # the version of the reading code that skipped them


class Failure(NamedTuple):
    path: bytes
    reason: str
    # The file as it was when it failed. Without these, it is tried again at every scan.
    size: int | None = None
    modified: int | None = None
    changed: int | None = None


def failures(db: Connection) -> dict[bytes, Failure]:
    rows = db.execute("SELECT path, reason, size, modified, changed FROM skipped")
    return {row[0]: Failure(*row) for row in rows}


def add(db: Connection, failure: Failure) -> None:
    db.execute(
        "INSERT OR REPLACE INTO skipped (path, reason, size, modified, changed)"
        " VALUES (?, ?, ?, ?, ?)",
        failure,
    )


def reader_version(db: Connection) -> object:
    return settings.get(db, _DECODERS)


def set_reader_version(db: Connection, version: str) -> None:
    """Other decoders may do better, so each file is tried again."""
    db.execute("UPDATE skipped SET size = NULL, modified = NULL, changed = NULL")
    settings.put(db, _DECODERS, version)


def remove(db: Connection, paths: Iterable[bytes]) -> None:
    db.executemany("DELETE FROM skipped WHERE path = ?", [(path,) for path in paths])


def listed(db: Connection, limit: int, offset: int) -> list[Skipped]:
    rows = db.execute("SELECT path, reason FROM skipped LIMIT ? OFFSET ?", [limit, offset])
    return [Skipped(from_key(path), reason) for path, reason in rows]


def count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM skipped").fetchone()[0])

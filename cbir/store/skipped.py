"""Files and folders that could not be indexed, and why."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from cbir.paths import from_key
from cbir.records import Skipped
from cbir.store import settings
from cbir.store.files import StampValues

_DECODERS = "skipping decoders"  # the version of the reading code that skipped them
# A sidecar's fault is stored with its photo's other facts, and so is renewed with them.
_LISTED = (
    "SELECT path, reason FROM skipped"
    " UNION SELECT CAST(path || skipped_sidecar AS BLOB), sidecar_fault"
    " FROM photos INDEXED BY photos_with_skipped_sidecar CROSS JOIN folders ON folders.id = folder"
    " WHERE skipped_sidecar IS NOT NULL AND missing_since IS NULL ORDER BY 1"
)


class Failure(NamedTuple):
    path: bytes
    reason: str
    # The file as it was when it failed. Without these, it is tried again at every scan.
    size: int | None = None
    modified: int | None = None
    changed: int | None = None

    def stands_for(self, stamp: StampValues) -> bool:
        size, modified, _, changed = stamp
        return (size, modified, changed) == (self.size, self.modified, self.changed)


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
    rows = db.execute(f"{_LISTED} LIMIT ? OFFSET ?", [limit, offset])
    return [Skipped(from_key(path), reason) for path, reason in rows]


def below(db: Connection, keys: tuple[bytes, ...]) -> list[Skipped]:
    rows = db.execute(_LISTED)
    return [Skipped(from_key(path), reason) for path, reason in rows if path.startswith(keys)]


def count(db: Connection) -> int:
    return int(db.execute(f"SELECT count(*) FROM ({_LISTED})").fetchone()[0])

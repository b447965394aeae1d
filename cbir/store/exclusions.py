"""The subfolders that the user left out, each with what it takes to know it under another name."""

import json
from sqlite3 import Connection
from typing import NamedTuple

from cbir.paths import from_key
from cbir.records import Exclusion


class Fingerprint(NamedTuple):
    inode: int
    marks: frozenset[str]  # hashes of the sizes, names and times of some of its pictures


class StoredExclusion(NamedTuple):
    fingerprint: Fingerprint | None  # as it was last seen, if it ever was
    found: bool
    since: int  # Unix time in nanoseconds: copies that are made later are excluded too
    moved_from: bytes | None = None


def stored(db: Connection) -> dict[bytes, StoredExclusion]:
    rows = db.execute("SELECT path, inode, marks, found, since, moved_from FROM exclusions")
    return {
        path: StoredExclusion(
            Fingerprint(inode, frozenset(json.loads(marks))) if marks else None, bool(found), *rest
        )
        for path, inode, marks, found, *rest in rows
    }


def listed(db: Connection) -> list[Exclusion]:
    return [
        Exclusion(from_key(key), found, from_key(before) if before else None)
        for key, (_, found, _, before) in stored(db).items()
    ]


def put(db: Connection, key: bytes, exclusion: StoredExclusion) -> None:
    seen, *rest = exclusion
    inode, marks = (seen.inode, json.dumps(sorted(seen.marks))) if seen else (None, None)
    db.execute(
        "INSERT OR REPLACE INTO exclusions (path, inode, marks, found, since, moved_from)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        [key, inode, marks, *rest],
    )


def remove(db: Connection, key: bytes) -> bool:
    """Undo an exclusion, and say whether there was one."""
    return db.execute("DELETE FROM exclusions WHERE path = ?", [key]).rowcount > 0

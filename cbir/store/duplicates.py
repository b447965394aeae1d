"""What the search for duplicates reads and finds, and the user's verdicts on it."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbir.paths import from_key
from cbir.records import Kind
from cbir.store import settings, vectors
from cbir.store.lists import IN_LIST, id_list
from cbir.store.vectors import VectorSet

# A picture is the list of its files, each as (photo id, rank of its content, digest).
Picture = list[tuple[int, int, bytes]]

_WITH_FOLDERS = "photos CROSS JOIN folders ON folders.id = folder"


class Member(NamedTuple):
    """A file that is still as the search found it."""

    id: int
    rank: int  # of its content among those of the picture; 0 is the best
    size: int
    offline: bool
    verdicts: set[int]


class File(NamedTuple):
    id: int
    path: str
    modified: int


def repeated_digests(db: Connection) -> list[bytes]:
    rows = db.execute(
        "SELECT digest FROM photos WHERE missing_since IS NULL GROUP BY digest HAVING count(*) > 1"
    )
    return [digest for (digest,) in rows]


def files(db: Connection, digest: bytes) -> list[File]:
    """The files with one content, oldest first."""
    rows = db.execute(
        f"SELECT photos.id, folders.path, name, modified FROM {_WITH_FOLDERS}"
        " WHERE digest = ? AND missing_since IS NULL ORDER BY modified, length(name), photos.id",
        [digest],
    )
    return [File(id, from_key(folder + name), modified) for id, folder, name, modified in rows]


def comparable(db: Connection, vector_set: VectorSet) -> NDArray[np.int64]:
    """In order, one photo for each content whose pixels are all that it holds."""
    rows = db.execute(
        "SELECT id FROM photos WHERE missing_since IS NULL AND NOT compound AND format != 'RAW'"
        " AND id = (SELECT id FROM photos AS twin"
        "  WHERE twin.digest = photos.digest AND twin.missing_since IS NULL LIMIT 1)"
        " AND EXISTS (SELECT 1 FROM vectors WHERE key = ? + id)",
        [vectors.key(vector_set.id, 0)],
    )
    return np.sort(np.fromiter((id for (id,) in rows), np.int64))


def comparison(db: Connection, first: bytes, second: bytes) -> int | None:
    select = "SELECT verdict FROM comparisons WHERE first = ? AND second = ?"
    row = db.execute(select, [first, second]).fetchone()
    return int(row[0]) if row else None


def add_comparisons(db: Connection, rows: Iterable[tuple[bytes, bytes, int]]) -> None:
    db.executemany("INSERT OR REPLACE INTO comparisons VALUES (?, ?, ?)", rows)


def prune_comparisons(db: Connection, version: int) -> None:
    """Forget those of contents that have left, and all that another version made."""
    if settings.get(db, "comparisons_version") != version:
        db.execute("DELETE FROM comparisons")
        settings.put(db, "comparisons_version", version)
    db.execute(
        "DELETE FROM comparisons WHERE NOT EXISTS (SELECT 1 FROM photos WHERE digest = first)"
        " OR NOT EXISTS (SELECT 1 FROM photos WHERE digest = second)"
    )


def replace_pictures(db: Connection, pictures: Iterable[Picture]) -> None:
    db.execute("DELETE FROM duplicates")
    db.execute("DELETE FROM duplicate_groups")
    # A photo whose file changed during the search can come up under both its contents.
    db.executemany(
        "INSERT OR IGNORE INTO duplicates (picture, photo, rank, digest) VALUES (?, ?, ?, ?)",
        ((number, *file) for number, picture in enumerate(pictures) for file in picture),
    )


def all_pictures(db: Connection) -> list[int]:
    return [picture for (picture,) in db.execute("SELECT DISTINCT picture FROM duplicates")]


def pictures_of(db: Connection, photos: Iterable[int]) -> list[int]:
    select = f"SELECT DISTINCT picture FROM duplicates WHERE photo {IN_LIST}"
    return [picture for (picture,) in db.execute(select, [id_list(photos)])]


def members(db: Connection, picture: int) -> list[Member]:
    """Best content first, and its oldest file first."""
    rows = db.execute(
        "SELECT photos.id, rank, size, offline,"
        " (SELECT group_concat(verdict, ' ') FROM dismissals WHERE photo = photos.id)"
        f" FROM duplicates CROSS JOIN {_WITH_FOLDERS}"
        " WHERE picture = ? AND photos.id = duplicates.photo AND photos.digest = duplicates.digest"
        " AND missing_since IS NULL ORDER BY rank, modified, length(name), photos.id",
        [picture],
    )
    return [
        Member(id, rank, size, bool(offline), set(map(int, (verdicts or "").split())))
        for id, rank, size, offline, verdicts in rows
    ]


def replace_groups(db: Connection, picture: int, groups: Iterable[list[Member]]) -> None:
    db.execute("DELETE FROM duplicate_groups WHERE picture = ?", [picture])
    for keeper, *spares in groups:
        kind = "identical" if all(spare.rank == keeper.rank for spare in spares) else "same"
        saving = sum(spare.size for spare in spares)
        ids = id_list(member.id for member in [keeper, *spares])
        insert = "INSERT INTO duplicate_groups VALUES (?, ?, ?, ?, ?)"
        db.execute(insert, [keeper.id, picture, kind, saving, ids])


def groups(db: Connection, offset: int, limit: int) -> list[tuple[Kind, int, list[int]]]:
    rows = db.execute(
        "SELECT kind, saving, photos FROM duplicate_groups"
        " ORDER BY saving DESC, keeper LIMIT ? OFFSET ?",
        [limit, offset],
    )
    return [(kind, saving, json.loads(ids)) for kind, saving, ids in rows]


def totals(db: Connection) -> tuple[int, int]:
    """How many groups there are, and the bytes that they would save."""
    count, saving = db.execute("SELECT count(*), sum(saving) FROM duplicate_groups").fetchone()
    return count, saving or 0


def add_dismissal(db: Connection, photos: Iterable[int]) -> int:
    # Numbers are never reused, so that an old "undo" cannot undo a newer verdict.
    verdict: int = (settings.get(db, "last_verdict") or 0) + 1
    settings.put(db, "last_verdict", verdict)
    db.executemany("INSERT INTO dismissals VALUES (?, ?)", [(id, verdict) for id in photos])
    return verdict


def remove_dismissal(db: Connection, verdict: int) -> list[int]:
    """Returns the photos that it had."""
    rows = db.execute("SELECT photo FROM dismissals WHERE verdict = ?", [verdict]).fetchall()
    db.execute("DELETE FROM dismissals WHERE verdict = ?", [verdict])
    return [photo for (photo,) in rows]


def dismissals(db: Connection, offset: int, limit: int) -> list[tuple[int, list[int]]]:
    rows = db.execute(
        "SELECT verdict, json_group_array(photo) FROM dismissals"
        " CROSS JOIN photos ON id = photo WHERE missing_since IS NULL"
        " GROUP BY verdict HAVING count(*) > 1 ORDER BY verdict DESC LIMIT ? OFFSET ?",
        [limit, offset],
    )
    return [(verdict, json.loads(ids)) for verdict, ids in rows]

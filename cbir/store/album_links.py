"""Keeps the entries of albums with their files, whatever becomes of the rows of photos.

A photo keeps its id through moves and edits, so mostly there is nothing to do. When it goes
missing or is forgotten, the entry is linked to the file at its old place if that is the same
photo, or else to an identical file. It remembers the old place, and goes back once it can.
"""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from cbir.store.lists import IN_LIST, id_list

# A photo's values for the columns of an entry that say what it is looking for.
_LAST_SEEN = "CAST(folders.path || name AS BLOB), photos.digest, photos.captured"


class Link(NamedTuple):
    entry: int
    photo: int
    is_stand_in: bool


def remember(db: Connection, ids: Sequence[int]) -> None:
    """Copy into their entries what these photos can be found by again."""
    db.execute(
        f"UPDATE album_entries SET (path, digest, captured) = (SELECT {_LAST_SEEN}"
        " FROM photos JOIN folders ON folders.id = folder WHERE photos.id = photo)"
        f" WHERE photo IN (SELECT id FROM photos WHERE id {IN_LIST})",
        [id_list(ids)],
    )


def due(db: Connection) -> list[Link]:
    """The entries that have a better photo to be linked to than the one they have."""
    rows = db.execute(
        "SELECT entry.id, photos.id IS NULL, entry.path, entry.digest, entry.captured"
        " FROM album_entries AS entry LEFT JOIN photos ON photos.id = photo"
        " WHERE entry.path IS NOT NULL AND missing_since IS NULL"
        f" UNION ALL SELECT entry.id, 1, {_LAST_SEEN} FROM album_entries AS entry"
        " CROSS JOIN photos ON photos.id = photo CROSS JOIN folders ON folders.id = folder"
        " WHERE missing_since IS NOT NULL"
    ).fetchall()
    links = []
    for entry, is_gone, path, digest, captured in rows:
        if own := _at_old_place(db, path, digest, captured):
            links.append(Link(entry, own, is_stand_in=False))
        elif is_gone and (twin := _identical(db, digest)):
            links.append(Link(entry, twin, is_stand_in=True))
    return links


def relink(db: Connection) -> None:
    links = due(db)
    missing = db.execute(
        "SELECT photo FROM album_entries CROSS JOIN photos ON photos.id = photo"
        f" WHERE missing_since IS NOT NULL AND album_entries.id {IN_LIST}",
        [id_list(link.entry for link in links)],
    )
    remember(db, [id for (id,) in missing])
    db.executemany(
        "UPDATE album_entries SET photo = ?, path = iif(?, path, NULL) WHERE id = ?",
        [(link.photo, link.is_stand_in, link.entry) for link in links],
    )


def _at_old_place(db: Connection, path: bytes, digest: bytes, captured: str | None) -> int | None:
    """Cameras reuse names, so a file with other bytes must have been shot at the same time."""
    folder, slash, name = path.rpartition(b"/")
    row = db.execute(
        "SELECT id FROM photos WHERE folder = (SELECT id FROM folders WHERE path = ?) AND name = ?"
        " AND missing_since IS NULL AND (+digest = ? OR +captured = ?)",
        [folder + slash, name, digest, captured],
    ).fetchone()
    return int(row[0]) if row else None


def _identical(db: Connection, digest: bytes) -> int | None:
    row = db.execute(
        "SELECT photos.id FROM photos CROSS JOIN folders ON folders.id = folder"
        " WHERE digest = ? AND missing_since IS NULL ORDER BY offline, photos.id LIMIT 1",
        [digest],
    ).fetchone()
    return int(row[0]) if row else None

"""What indexing reads and writes: where each photo's file is, and what was in it."""

import os
import time
import unicodedata
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from cbir.store.lists import IN_LIST, id_list
from cbir.text import printable


class Place(NamedTuple):
    """A file, as the file system shows it."""

    folder: int
    name: bytes
    size: int
    modified: int
    inode: int


class Content(NamedTuple):
    """What follows from a file's bytes, and its date."""

    digest: bytes
    width: int
    height: int
    format: str
    taken: int
    dated: bool
    camera: str | None
    damaged: bool
    compound: bool
    entropy: float


class Known(NamedTuple):
    """A stored photo, and where it was last seen."""

    id: int
    folder_key: bytes
    name: bytes
    size: int
    modified: int
    inode: int
    digest: bytes
    missing: bool
    offline: bool

    @property
    def key(self) -> bytes:
        return self.folder_key + self.name


_KNOWN = (
    "SELECT photos.id, path, name, size, modified, inode, digest, missing_since IS NOT NULL,"
    " offline FROM photos CROSS JOIN folders ON folders.id = folder"
)
_PLACE = ", ".join([*Place._fields, "search_name"])
_CONTENT = ", ".join(Content._fields)
_MOST_TWINS = 32  # a thousand copies of one file must not cost a million comparisons


def search_name(name: str) -> str:
    """A file name as it is ordered and found: whatever its case, or its form in Unicode."""
    return unicodedata.normalize("NFKC", printable(name)).casefold()


def in_folder(db: Connection, folder: int) -> dict[bytes, tuple[int, int]]:
    """The size and modification time of each photo, by name."""
    rows = db.execute(
        "SELECT name, size, modified FROM photos WHERE folder = ? AND missing_since IS NULL",
        [folder],
    )
    return {name: (size, modified) for name, size, modified in rows}


def at(db: Connection, folder_key: bytes, name: bytes) -> Known | None:
    row = db.execute(
        f"{_KNOWN} WHERE folder = (SELECT id FROM folders WHERE path = ?) AND name = ?"
        " AND missing_since IS NULL",
        [folder_key, name],
    ).fetchone()
    return Known(*row) if row else None


def known(db: Connection, id: int) -> Known | None:
    row = db.execute(f"{_KNOWN} WHERE photos.id = ?", [id]).fetchone()
    return Known(*row) if row else None


def any_known(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM photos").fetchone() is not None


def has_size(db: Connection, size: int) -> bool:
    return db.execute("SELECT 1 FROM photos WHERE size = ?", [size]).fetchone() is not None


def with_inode(db: Connection, size: int, inode: int) -> list[Known]:
    rows = db.execute(f"{_KNOWN} WHERE size = ? AND inode = ? LIMIT {_MOST_TWINS}", [size, inode])
    return [Known(*row) for row in rows]


def with_digest(db: Connection, digest: bytes) -> list[Known]:
    """Some photos with this content, missing ones first."""
    rows = db.execute(
        f"{_KNOWN} WHERE digest = ? ORDER BY missing_since DESC LIMIT {_MOST_TWINS}", [digest]
    )
    return [Known(*row) for row in rows]


def content(db: Connection, id: int) -> Content:
    return Content(*db.execute(f"SELECT {_CONTENT} FROM photos WHERE id = ?", [id]).fetchone())


def add(db: Connection, place: Place, content: Content, thumbnail: bytes) -> int:
    values = [*_place_values(place), *content]
    insert = f"INSERT INTO photos ({_PLACE}, {_CONTENT}) VALUES ({_marks(values)})"
    id = db.execute(insert, values).lastrowid or 0
    db.execute("INSERT INTO thumbnails VALUES (?, ?)", [id, thumbnail])
    return id


def replace(db: Connection, id: int, content: Content, thumbnail: bytes) -> None:
    """Give a photo new content. What was derived from the old content goes."""
    db.execute("DELETE FROM vectors WHERE key IN (SELECT (id << 32) + ? FROM descriptors)", [id])
    db.execute("DELETE FROM dismissals WHERE photo = ?", [id])
    db.execute(f"UPDATE photos SET ({_CONTENT}) = ({_marks(content)}) WHERE id = ?", [*content, id])
    db.execute("UPDATE thumbnails SET jpeg = ? WHERE photo = ?", [thumbnail, id])


def move(db: Connection, id: int, place: Place) -> None:
    """Say where a photo is. A missing one comes back."""
    values = [*_place_values(place), None]
    update = f"UPDATE photos SET ({_PLACE}, missing_since) = ({_marks(values)}) WHERE id = ?"
    db.execute(update, [*values, id])


def set_entropy(db: Connection, id: int, entropy: float) -> None:
    db.execute("UPDATE photos SET entropy = ? WHERE id = ?", [entropy, id])


def mark_missing(db: Connection, folder_key: bytes, names: Iterable[bytes]) -> list[int]:
    """Take photos out of the results, and return their ids."""
    ids = [photo.id for name in names if (photo := at(db, folder_key, name))]
    update = f"UPDATE photos SET missing_since = ? WHERE id {IN_LIST}"
    db.execute(update, [int(time.time()), id_list(ids)])
    return ids


def missing_before(db: Connection, moment: float) -> list[int]:
    return [id for (id,) in db.execute("SELECT id FROM photos WHERE missing_since < ?", [moment])]


def ids_in(db: Connection, folders: Sequence[int]) -> list[int]:
    """The photos directly in these folders, missing ones too."""
    return [
        id
        for (id,) in db.execute(f"SELECT id FROM photos WHERE folder {IN_LIST}", [id_list(folders)])
    ]


def forget(db: Connection, ids: Sequence[int]) -> None:
    db.execute(f"DELETE FROM photos WHERE id {IN_LIST}", [id_list(ids)])


def _place_values(place: Place) -> list[object]:
    return [*place, search_name(os.fsdecode(place.name))]


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))

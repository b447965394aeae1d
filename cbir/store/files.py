"""What indexing reads and writes: where each photo's file is, and what was in it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from cbir.paths import keys_below
from cbir.store import album_links
from cbir.store.facts import StoredFacts
from cbir.store.lists import IN_LIST, id_list
from cbir.store.text_index import search_name, sort_name

StampValues = tuple[int, int, int, int]  # size, modified, inode, changed


class Place(NamedTuple):
    """A file, as the file system shows it."""

    folder: int
    name: bytes
    size: int
    modified: int
    inode: int
    changed: int = 0


class Content(NamedTuple):
    """What follows from a file's bytes, and its facts."""

    digest: bytes
    width: int
    height: int
    format: str
    damaged: bool
    compound: bool
    entropy: float
    facts: StoredFacts


class Known(NamedTuple):
    """A stored photo, and where it was last seen."""

    id: int
    folder_key: bytes
    name: bytes
    size: int
    modified: int
    inode: int
    changed: int
    digest: bytes
    missing: bool
    offline: bool

    @property
    def key(self) -> bytes:
        return self.folder_key + self.name


_KNOWN = (
    "SELECT photos.id, path, name, size, modified, inode, changed, digest,"
    " missing_since IS NOT NULL, offline FROM photos CROSS JOIN folders ON folders.id = folder"
)
_PLACE = ", ".join([*Place._fields, "search_name", "sort_name"])
_OWN_FIELDS = len(Content._fields) - 1  # those before the facts
_CONTENT = ", ".join([*Content._fields[:_OWN_FIELDS], *StoredFacts._fields])
_MOST_TWINS = 32  # a thousand copies of one file must not cost a million comparisons


def in_folder(db: Connection, folder: int) -> dict[bytes, StampValues]:
    """The stamp of each photo, by name."""
    rows = db.execute(
        "SELECT name, size, modified, inode, changed FROM photos"
        " WHERE folder = ? AND missing_since IS NULL",
        [folder],
    )
    return {row[0]: row[1:] for row in rows}


def sample_below(db: Connection, key: bytes, count: int) -> list[Known]:
    """Photos from all over a folder; missing ones only if it has no others."""
    rows = db.execute(
        "SELECT id, photos, missing FROM folders WHERE path >= ? AND path < ?", keys_below(key)
    ).fetchall()
    present = any(photos for _, photos, _ in rows)
    counts = {folder: photos if present else missing for folder, photos, missing in rows}
    step = max(sum(counts.values()) // count, 1)
    query = f"{_KNOWN} WHERE folder = ? AND (missing_since IS NULL) = ? LIMIT 1 OFFSET ?"
    sample, start = [], 0
    for folder, photos in counts.items():
        for offset in range(start, photos, step):
            sample.append(Known(*db.execute(query, [folder, present, offset]).fetchone()))
        start = (start - photos) % step
    return sample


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


def namesakes(db: Connection, name: bytes, size: int) -> list[Known]:
    rows = db.execute(f"{_KNOWN} WHERE size = ? AND name = ? LIMIT {_MOST_TWINS}", [size, name])
    return [Known(*row) for row in rows]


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
    row = db.execute(f"SELECT {_CONTENT} FROM photos WHERE id = ?", [id]).fetchone()
    return Content._make([*row[:_OWN_FIELDS], StoredFacts._make(row[_OWN_FIELDS:])])


def add(db: Connection, place: Place, content: Content, thumbnail: bytes) -> int:
    values = [*_place_values(place), *_content_values(content)]
    insert = f"INSERT INTO photos ({_PLACE}, {_CONTENT}) VALUES ({_marks(values)})"
    id = db.execute(insert, values).lastrowid or 0
    db.execute("INSERT INTO thumbnails VALUES (?, ?)", [id, thumbnail])
    return id


def replace(db: Connection, id: int, content: Content, thumbnail: bytes) -> None:
    """Give a photo new content. What was derived from the old content goes."""
    db.execute("DELETE FROM vectors WHERE key IN (SELECT (id << 32) + ? FROM descriptors)", [id])
    values = _content_values(content)
    db.execute(f"UPDATE photos SET ({_CONTENT}) = ({_marks(values)}) WHERE id = ?", [*values, id])
    db.execute("UPDATE thumbnails SET jpeg = ? WHERE photo = ?", [thumbnail, id])


def move(db: Connection, id: int, place: Place) -> None:
    """Say where a photo is. A missing one comes back."""
    values = [*_place_values(place), None]
    update = f"UPDATE photos SET ({_PLACE}, missing_since) = ({_marks(values)}) WHERE id = ?"
    db.execute(update, [*values, id])


def restamp(db: Connection, folder: int, stamps: Mapping[bytes, StampValues]) -> None:
    """Note the new inodes and change times of files that are as they were."""
    db.executemany(
        "UPDATE photos SET inode = coalesce(nullif(?, 0), inode), changed = ?"
        " WHERE folder = ? AND name = ? AND missing_since IS NULL",
        [(inode, changed, folder, name) for name, (_, _, inode, changed) in stamps.items()],
    )


def set_file_time(db: Connection, id: int, time: int) -> None:
    """A photo that has no date of its own goes by its file's time."""
    db.execute(
        "UPDATE photos SET taken = :time"
        " WHERE id = :id AND date_source = 'file' AND taken != :time",
        {"time": time, "id": id},
    )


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


def missing_in(db: Connection, folders: Sequence[int]) -> list[int]:
    query = f"SELECT id FROM photos WHERE missing_since IS NOT NULL AND +folder {IN_LIST}"
    return [id for (id,) in db.execute(query, [id_list(folders)])]


def ids_in(db: Connection, folders: Sequence[int]) -> list[int]:
    """The photos directly in these folders, missing ones too."""
    return [
        id
        for (id,) in db.execute(f"SELECT id FROM photos WHERE folder {IN_LIST}", [id_list(folders)])
    ]


def forget(db: Connection, ids: Sequence[int]) -> None:
    album_links.remember(db, ids)
    db.execute(f"DELETE FROM photos WHERE id {IN_LIST}", [id_list(ids)])


def _place_values(place: Place) -> list[object]:
    return [*place, search_name(place.name), sort_name(place.name)]


def _content_values(content: Content) -> list[object]:
    return [*content[:_OWN_FIELDS], *content.facts]


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))

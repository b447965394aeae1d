"""Albums and their entries. `album_links.py` keeps the entries with their files."""

import unicodedata
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from cbir.errors import NotFound
from cbir.paths import from_key
from cbir.records import Album, AlbumEntry
from cbir.store import photos, settings
from cbir.store.lists import IN_LIST, id_list
from cbir.text import quoted

SELECTION = "Selection"  # the current album at first. It is always there, if only empty.
_SORT_COLUMNS = {"taken": "taken", "name": "sort_name"}

_CURRENT = "current album"
_NAMED = "(SELECT id FROM albums WHERE folded_name = ?)"
# Two entries share a photo while it stands in for an identical one that is gone.
_ONCE_EACH = f"""(
    SELECT photo, min(position) AS position, path AS last_path FROM album_entries
    WHERE album = {_NAMED} GROUP BY photo
) AS entry LEFT JOIN photos ON photos.id = entry.photo"""
_IS_PRESENT = "(photos.id IS NOT NULL AND missing_since IS NULL)"


def _folded(name: str) -> str:
    """Names that differ only in case, spacing or their form in Unicode are one name."""
    text = name.encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def names(db: Connection) -> list[str]:
    """By name, without a Selection that is empty."""
    rows = db.execute(
        "SELECT name FROM albums WHERE folded_name != ?"
        " OR EXISTS (SELECT 1 FROM album_entries WHERE album = albums.id) ORDER BY folded_name",
        [_folded(SELECTION)],
    )
    return [name for (name,) in rows]


def find(db: Connection, name: str) -> str | None:
    """An album's name as its owner wrote it, if there is such an album."""
    if _folded(name) == _folded(SELECTION):
        return SELECTION
    row = db.execute("SELECT name FROM albums WHERE folded_name = ?", [_folded(name)]).fetchone()
    return str(row[0]) if row else None


def resolve(db: Connection, name: str) -> str:
    if found := find(db, name):
        return found
    raise NotFound(f"There is no album {quoted(name)}. Check its name in the list of albums.")


def id_of(db: Connection, name: str) -> int:
    """0, which no album has, for a Selection that has no row yet."""
    return int(db.execute(f"SELECT {_NAMED}", [_folded(resolve(db, name))]).fetchone()[0] or 0)


def current(db: Connection) -> str:
    return find(db, settings.get(db, _CURRENT) or SELECTION) or SELECTION


def set_current(db: Connection, name: str) -> None:
    settings.put(db, _CURRENT, name)


def listed(db: Connection) -> list[Album]:
    return [get(db, name) for name in names(db)]


def get(db: Connection, name: str | None = None) -> Album:
    """By default, the current album."""
    name = current(db) if name is None else resolve(db, name)
    entries, present, size = db.execute(
        f"SELECT count(*), total({_IS_PRESENT}), total(size * {_IS_PRESENT}) FROM {_ONCE_EACH}",
        [_folded(name)],
    ).fetchone()
    return Album(name, int(present), entries - int(present), int(size), name == current(db))


def photo_ids(db: Connection, name: str) -> list[int]:
    """In the album's order, without those that are missing."""
    query = f"SELECT photo FROM {_ONCE_EACH} WHERE {_IS_PRESENT} ORDER BY position"
    return [id for (id,) in db.execute(query, [_folded(resolve(db, name))])]


def entry_ids(db: Connection, name: str, sorted_by: str | None = None) -> list[int]:
    """With those that are missing, which sorting puts last."""
    first = f"NOT {_IS_PRESENT}, {_SORT_COLUMNS[sorted_by]}," if sorted_by else ""
    query = f"SELECT photo FROM {_ONCE_EACH} ORDER BY {first} position"
    return [id for (id,) in db.execute(query, [_folded(resolve(db, name))])]


def entries(
    db: Connection, name: str, offset: int = 0, limit: int | None = None
) -> list[AlbumEntry]:
    rows = db.execute(
        f"SELECT photo, folders.path, name, last_path FROM {_ONCE_EACH}"
        " LEFT JOIN folders ON folders.id = folder ORDER BY position LIMIT ? OFFSET ?",
        [_folded(resolve(db, name)), -1 if limit is None else limit, offset],
    ).fetchall()
    present = {photo.id: photo for photo in photos.get(db, (row[0] for row in rows))}
    return [
        AlbumEntry(id, from_key(folder + file if folder else last_path), present.get(id))
        for id, folder, file, last_path in rows
    ]


def create(db: Connection, name: str) -> None:
    """Make sure that the album has its row."""
    db.execute(
        "INSERT OR IGNORE INTO albums (name, folded_name) VALUES (?, ?)", [name, _folded(name)]
    )


def rename(db: Connection, name: str, new_name: str) -> None:
    db.execute(
        "UPDATE albums SET name = ?, folded_name = ? WHERE folded_name = ?",
        [new_name, _folded(new_name), _folded(name)],
    )


def delete(db: Connection, name: str) -> None:
    db.execute("DELETE FROM albums WHERE folded_name = ?", [_folded(name)])


def append(db: Connection, name: str, ids: Iterable[int]) -> None:
    """Add to the end those photos that the album does not have."""
    album, last = db.execute(
        "SELECT id, (SELECT max(position) FROM album_entries WHERE album = albums.id)"
        " FROM albums WHERE folded_name = ?",
        [_folded(name)],
    ).fetchone()
    db.executemany(
        "INSERT INTO album_entries (album, position, photo) SELECT :album, :position, :photo"
        " WHERE NOT EXISTS (SELECT 1 FROM album_entries WHERE photo = :photo AND album = :album)",
        (
            {"album": album, "position": position, "photo": id}
            for position, id in enumerate(ids, (last or 0) + 1)
        ),
    )


def remove(db: Connection, name: str, ids: Iterable[int]) -> None:
    query = f"DELETE FROM album_entries WHERE album = {_NAMED} AND photo {IN_LIST}"
    db.execute(query, [_folded(name), id_list(ids)])


def set_order(db: Connection, name: str, ids: Sequence[int]) -> None:
    key = _folded(name)
    db.executemany(
        f"UPDATE album_entries SET position = ? WHERE photo = ? AND album = {_NAMED}",
        ((position, id, key) for position, id in enumerate(ids, 1)),
    )

"""Reading photos."""

import os
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import Any

from cbir.paths import from_key
from cbir.records import Match, Photo
from cbir.store.lists import id_list

_EPOCH = datetime(1970, 1, 1)  # `taken` counts seconds of local time from here
_ENTROPY_STEPS = 90  # tenths of a bit
# These fields of `Photo` are stored as they are, in columns of the same names.
_PLAIN = (
    "size, width, height, format, entropy, date_source, date_precision, captured, camera,"
    " latitude, longitude, place, title, caption, rating"
)
_PLAIN_NAMES = _PLAIN.split(", ")
_CONVERTED = (
    "photos.id, folders.path, name, taken, digest, damaged, compound, offline, keywords, people"
)
_PATH_CODEC = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_BY_IDS = (
    "FROM json_each(?) AS wanted CROSS JOIN photos ON photos.id = wanted.value"
    " CROSS JOIN folders ON folders.id = folder WHERE missing_since IS NULL"
)


def seconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(seconds=1)


def spanning(db: Connection, moment: int) -> dict[int, int]:
    """The `taken`, by id, of the photos dated only by a year or month that holds this moment."""
    then = _EPOCH + timedelta(seconds=moment)
    starts = {"year": datetime(then.year, 1, 1), "month": datetime(then.year, then.month, 1)}
    query = (
        "SELECT id, taken FROM photos"
        " WHERE taken = ? AND date_precision = ? AND missing_since IS NULL"
    )
    return {
        id: taken
        for precision, start in starts.items()
        for id, taken in db.execute(query, [seconds(start), precision])
    }


def get(db: Connection, ids: Iterable[int]) -> list[Photo]:
    """The photos in the order asked for, without those that are missing or unknown."""
    rows = db.execute(f"SELECT {_CONVERTED}, {_PLAIN} {_BY_IDS}", [id_list(ids)])
    return list(map(_from_row, rows))


def _from_row(row: tuple[Any, ...]) -> Photo:
    id, folder, name, taken, digest, damaged, compound, offline, keywords, people, *rest = row
    plain = dict(zip(_PLAIN_NAMES, rest, strict=True))
    return Photo(
        id=id,
        path=from_key(folder + name),
        taken=(_EPOCH + timedelta(seconds=taken)).isoformat(),
        dated=plain["date_source"] != "file",
        digest=digest.hex(),
        damaged=bool(damaged),
        compound=bool(compound),
        offline=bool(offline),
        keywords=keywords.split("\n") if keywords else [],
        people=people.split("\n") if people else [],
        **plain,
    )


def matches(db: Connection, ids: Sequence[int], distances: Iterable[float]) -> list[Match]:
    """Much of a search's time is spent here, so paths are decoded without `os.fsdecode`."""
    rows = db.execute(
        f"SELECT CAST(folders.path || name AS BLOB), width, height, size {_BY_IDS}", [id_list(ids)]
    )
    return [
        Match(id, path.decode(*_PATH_CODEC).replace("/", os.sep), distance, width, height, size)
        for id, distance, (path, width, height, size) in zip(ids, distances, rows, strict=True)
    ]


def with_digest(db: Connection, digest: bytes) -> list[int]:
    rows = db.execute("SELECT id FROM photos WHERE digest = ? AND missing_since IS NULL", [digest])
    return [id for (id,) in rows]


def thumbnail(db: Connection, id: int) -> bytes | None:
    row = db.execute("SELECT jpeg FROM thumbnails WHERE photo = ?", [id]).fetchone()
    return bytes(row[0]) if row else None


def all_ids(db: Connection) -> list[int]:
    return [id for (id,) in db.execute("SELECT id FROM photos WHERE missing_since IS NULL")]


def count(db: Connection) -> int:
    return int(db.execute("SELECT total(photos) FROM entropy_counts").fetchone()[0])


def entropy_counts(db: Connection) -> list[int]:
    counts = dict(db.execute("SELECT step, photos FROM entropy_counts"))
    return [counts.get(step, 0) for step in range(_ENTROPY_STEPS)]

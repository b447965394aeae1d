"""Descriptors' vectors, and the sets that say what made them."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbir.store.lists import IN_LIST, id_list

_READ_AT_ONCE = 2048


class VectorSet(NamedTuple):
    """A descriptor, with the version and the codebook or model behind one set of vectors."""

    id: int
    name: str
    version: int
    model: bytes | None


def key(vector_set: int, photo: int) -> int:
    return (vector_set << 32) + photo


def active(db: Connection, name: str) -> VectorSet | None:
    return _find(db, name, active=True)


def unfinished(db: Connection, name: str) -> VectorSet | None:
    """The set that is to replace the active one when it covers every photo."""
    return _find(db, name, active=False)


def newest(db: Connection, name: str) -> VectorSet | None:
    return unfinished(db, name) or active(db, name)


def _find(db: Connection, name: str, active: bool) -> VectorSet | None:
    row = db.execute(
        "SELECT id, name, version, model FROM descriptors WHERE name = ? AND active = ?",
        [name, active],
    ).fetchone()
    return VectorSet(*row) if row else None


def begin(db: Connection, name: str, version: int, model: bytes | None) -> VectorSet:
    drop_unfinished(db, name)
    insert = "INSERT INTO descriptors (name, version, model, active) VALUES (?, ?, ?, 0)"
    return VectorSet(
        db.execute(insert, [name, version, model]).lastrowid or 0, name, version, model
    )


def activate(db: Connection, vector_set: VectorSet) -> None:
    """Make searches use this set, and drop the one that they used."""
    _drop(db, active(db, vector_set.name))
    db.execute("UPDATE descriptors SET active = 1 WHERE id = ?", [vector_set.id])


def drop_unfinished(db: Connection, name: str) -> None:
    _drop(db, unfinished(db, name))


def _drop(db: Connection, vector_set: VectorSet | None) -> None:
    if vector_set:
        db.execute("DELETE FROM descriptors WHERE id = ?", [vector_set.id])
        everything = [key(vector_set.id, 0), key(vector_set.id + 1, 0)]
        db.execute("DELETE FROM vectors WHERE key >= ? AND key < ?", everything)


def described(db: Connection, vector_set: VectorSet) -> int:
    select = "SELECT described FROM descriptors WHERE id = ?"
    return int(db.execute(select, [vector_set.id]).fetchone()[0])


def get(db: Connection, vector_set: VectorSet, photo: int) -> bytes | None:
    row = db.execute(
        "SELECT vector FROM vectors WHERE key = ?", [key(vector_set.id, photo)]
    ).fetchone()
    return bytes(row[0]) if row else None


def of_photo(db: Connection, photo: int) -> dict[int, bytes]:
    """A photo's vectors by set id."""
    select = "SELECT id, vector FROM descriptors CROSS JOIN vectors ON key = (id << 32) + ?"
    return dict(db.execute(select, [photo]))


def put(db: Connection, photo: int, by_set: dict[int, bytes]) -> None:
    """Store vectors for a photo, unless it has been forgotten meanwhile."""
    db.executemany(
        "INSERT OR IGNORE INTO vectors SELECT ?, ? FROM photos WHERE id = ?",
        [(key(vector_set, photo), vector, photo) for vector_set, vector in by_set.items()],
    )


def lacking(db: Connection, vector_set: VectorSet) -> list[int]:
    """The photos, missing ones too, that have no vector of this set, newest first."""
    rows = db.execute(
        "SELECT id FROM photos WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE key = ? + id)"
        " ORDER BY taken DESC, id",
        [key(vector_set.id, 0)],
    )
    return [id for (id,) in rows]


def read(
    db: Connection, vector_set: VectorSet, photos: NDArray[np.int64]
) -> Iterator[tuple[NDArray[np.int64], bytes]]:
    """In pieces, the ids and joined vectors of these photos (given in order) and perhaps others."""
    first = key(vector_set.id, 0)
    for start in range(0, len(photos), _READ_AT_ONCE):
        keys = photos[start : start + _READ_AT_ONCE] + first
        where: tuple[str, list[object]]
        if keys[-1] - keys[0] < 2 * len(keys):  # stepping over rows is quicker than seeking
            where = "BETWEEN ? AND ?", [int(keys[0]), int(keys[-1])]
        else:
            where = IN_LIST, [id_list(keys)]
        rows = dict(db.execute(f"SELECT key, vector FROM vectors WHERE key {where[0]}", where[1]))
        if rows:
            yield np.fromiter(rows, np.int64, len(rows)) - first, b"".join(rows.values())

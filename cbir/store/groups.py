"""The groups of duplicates as they are listed, and the folders that they overlap in."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any, NamedTuple

from cbir.records import Kind

ORDERS = ("saving", "size")

Share = tuple[bytes, int, int]  # a folder's key, its photos, and those that another holds too

_SELECT = "SELECT kind, saving, size, undecided, files FROM duplicate_groups"


class StoredFile(NamedTuple):
    id: int
    mark: str
    keeper: int | None
    chosen: bool
    obstacles: int  # these three are flags
    advantages: int
    companions: int


class StoredGroup(NamedTuple):
    kind: Kind
    saving: int
    size: int
    undecided: bool
    files: list[StoredFile]


def clear_all(db: Connection) -> None:
    db.execute("DELETE FROM duplicate_groups")
    db.execute("DELETE FROM folder_overlaps")


def clear(db: Connection, cluster: int) -> None:
    db.execute("DELETE FROM duplicate_groups WHERE cluster = ?", [cluster])
    db.execute("DELETE FROM folder_overlaps WHERE cluster = ?", [cluster])


def add(db: Connection, cluster: int, group: StoredGroup) -> None:
    db.execute(
        "INSERT INTO duplicate_groups VALUES (?, ?, ?, ?, ?, ?, ?)",
        [group.files[0].id, cluster, *group[:-1], json.dumps(group.files)],
    )


def add_overlaps(db: Connection, cluster: int, rows: Iterable[tuple[int, int, int]]) -> None:
    """Each row is a photo, its folder, and another folder that holds it too."""
    db.executemany(
        "INSERT OR IGNORE INTO folder_overlaps VALUES (?, ?, ?, ?)",
        [(folder, other, photo, cluster) for photo, folder, other in rows],
    )


def page(
    db: Connection, offset: int, limit: int, order: str = "saving", undecided: bool = False
) -> list[StoredGroup]:
    assert order in ORDERS
    select = (
        f"{_SELECT} WHERE undecided >= ? ORDER BY {order} DESC, cluster, keeper LIMIT ? OFFSET ?"
    )
    return list(map(_from_row, db.execute(select, [undecided, limit, offset])))


def of_cluster(db: Connection, cluster: int) -> list[StoredGroup]:
    return list(map(_from_row, db.execute(f"{_SELECT} WHERE cluster = ?", [cluster])))


def totals(db: Connection) -> tuple[int, int, int]:
    """How many groups there are, the bytes that they save, and how many are undecided."""
    select = "SELECT count(*), total(saving), total(undecided) FROM duplicate_groups"
    count, saving, undecided = db.execute(select).fetchone()
    return count, int(saving), int(undecided)


def overlaps(db: Connection, limit: int) -> list[tuple[Share, Share]]:
    """The pairs that share the most photos, each with the more fully shared folder first."""
    select = "SELECT folder, other, count(*) FROM folder_overlaps GROUP BY folder, other"
    shared = {(folder, other): count for folder, other, count in db.execute(select)}
    by_count = sorted(shared, key=lambda pair: -shared[pair])
    pairs = list(dict.fromkeys((min(pair), max(pair)) for pair in by_count))[:limit]

    def share(folder: int, other: int) -> Share:
        key, photos = db.execute(
            "SELECT path, photos FROM folders WHERE id = ?", [folder]
        ).fetchone()
        return key, photos, shared.get((folder, other), 0)

    both = ((share(one, other), share(other, one)) for one, other in pairs)
    return [
        (one, other) if one[2] * other[1] >= other[2] * one[1] else (other, one)
        for one, other in both
    ]


def _from_row(row: tuple[Any, ...]) -> StoredGroup:
    kind, saving, size, undecided, files = row
    return StoredGroup(
        kind, saving, size, undecided, list(map(StoredFile._make, json.loads(files)))
    )
